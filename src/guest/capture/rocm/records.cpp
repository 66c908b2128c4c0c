#include "capture/rocm/records.hpp"

namespace skein::rocm {
namespace {

using capture::Arguments;

std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

// As rocprofv3 has them.
const char* copy_name(int32_t operation) {
  switch (operation) {
    case sdk::host_to_host:
      return "MEMORY_COPY_HOST_TO_HOST";
    case sdk::host_to_device:
      return "MEMORY_COPY_HOST_TO_DEVICE";
    case sdk::device_to_host:
      return "MEMORY_COPY_DEVICE_TO_HOST";
    case sdk::device_to_device:
      return "MEMORY_COPY_DEVICE_TO_DEVICE";
    default:
      return "MEMORY_COPY";
  }
}

std::array<uint64_t, 3> widened(const std::array<uint32_t, 3>& size) {
  return {size[0], size[1], size[2]};
}

}  // namespace

void Records::add(const sdk::Agent& agent) {
  if (agent.size < sizeof agent) return;
  const bool is_gpu = agent.type == sdk::gpu_agent;
  const std::string product = text_of(agent.product_name);
  const std::string name = (product.empty() ? text_of(agent.name) : product) +
                           (is_gpu ? " (GPU " : " (CPU ") + std::to_string(agent.index_in_type) +
                           ")";
  const std::scoped_lock lock(mutex_);
  agents_[agent.id] = {name, agent.gpu_id << 16 | agent.node_id, is_gpu};
}

void Records::add(const sdk::CodeObject& code_object) {
  const std::scoped_lock lock(mutex_);
  code_objects_[code_object.id] = text_of(code_object.uri);
}

void Records::add(const sdk::KernelSymbol& symbol) {
  const std::scoped_lock lock(mutex_);
  symbols_[symbol.id] = {text_of(symbol.name), symbol};
}

void Records::remove(const sdk::CodeObject& code_object) {
  const std::scoped_lock lock(mutex_);
  code_objects_.erase(code_object.id);
  std::erase_if(symbols_, [&](const auto& entry) {
    return entry.second.figures.code_object == code_object.id;
  });
}

const Records::Agent& Records::agent(sdk::Handle id) {
  const auto known = agents_.find(id);
  if (known != agents_.end()) return known->second;
  return agents_[id] = {"agent " + std::to_string(id), id, false};
}

template <class Record>
void Records::take_as(const void* payload) {
  const auto& record = *static_cast<const Record*>(payload);
  if (record.size >= sizeof record) {
    if (record.start == 0 || record.start >= birth_) report(record);
    return;
  }
  skein_source_finding(
      "gpu_records_unread", 1,
      "rocprofiler-sdk gave records that are shorter than those of its release, and they "
      "were left out.");
}

void Records::take(std::span<sdk::RecordHeader* const> headers, bool is_early) {
  const std::scoped_lock lock(mutex_);
  offset_.update([&] {
    uint64_t now = 0;
    functions_.get_timestamp(&now);
    return now;
  });
  for (const sdk::RecordHeader* header : headers) {
    if (header->category != sdk::tracing_category) continue;
    if (header->kind == sdk::BufferKind::dispatch) take_as<sdk::Dispatch>(header->payload);
    if (header->kind == sdk::BufferKind::copy) take_as<sdk::Copy>(header->payload);
    if (is_early) {
      if (header->kind == sdk::early::allocation_kind)
        take_as<sdk::early::Allocation>(header->payload);
    } else if (header->kind == sdk::BufferKind::allocation) {
      take_as<sdk::Allocation>(header->payload);
    }
  }
}

void Records::report(const auto& record, const source::Queue& queue, source::Work work,
                     live::GpuOpKind kind, uint64_t bytes) {
  if (record.start == 0 || record.end == 0) {
    return skein_source_finding("gpu_untimed", 1, "ROCm gave no times for some operations.");
  }
  work.queue = &queue;
  work.start_ns = offset_.to_host(record.start);
  work.end_ns = offset_.to_host(record.end);
  work.launch = calls_.launch_of(record.correlation);
  skein_source_gpu_op(&work, kind, bytes);
  skein_source_reached(live::SourceId::rocm, live::SourceStage::delivering);
}

void Records::report(const sdk::Dispatch& dispatch) {
  Arguments arguments;
  arguments.add_shape(widened(dispatch.grid), widened(dispatch.workgroup))
      .add_unless_zero("private_segment_size", dispatch.private_segment_size)
      .add_unless_zero("group_segment_size", dispatch.group_segment_size)
      .add("dispatch_id", dispatch.dispatch_id);
  source::Work work{.name = "unknown kernel", .args = arguments.data()};

  Arguments figures;
  source::Symbol symbol{};
  if (const auto known = symbols_.find(dispatch.kernel); known != symbols_.end()) {
    const sdk::KernelSymbol& given = known->second.figures;
    figures.add("kernarg_segment_size", given.kernarg_segment_size)
        .add("kernarg_segment_alignment", given.kernarg_segment_alignment)
        .add("group_segment_size", given.group_segment_size)
        .add("private_segment_size", given.private_segment_size)
        .add("sgpr_count", given.sgpr_count)
        .add("arch_vgpr_count", given.arch_vgpr_count)
        .add("accum_vgpr_count", given.accum_vgpr_count);
    symbol = {code_objects_[given.code_object].c_str(), figures.data()};
    work.name = known->second.name.c_str();
    work.symbol = &symbol;
  }

  const Agent& on = agent(dispatch.agent);
  const std::string queue = "Queue " + std::to_string(dispatch.queue);
  report(dispatch, {{"ROCm", on.name.c_str(), on.identity}, queue.c_str(), dispatch.queue}, work,
         live::GpuOpKind::kernel, 0);
}

// Copies go through engines of their own, and belong to the GPU at either end.
void Records::report(const sdk::Copy& copy) {
  constexpr uint64_t copy_queue = UINT64_MAX;
  const Agent& from = agent(copy.from_agent);
  const Agent& to = agent(copy.to_agent);
  const Agent& on = from.is_gpu && !to.is_gpu ? from : to;
  Arguments arguments;
  arguments.add("from", from.name).add("to", to.name);
  report(copy, {{"ROCm", on.name.c_str(), on.identity}, "Copies", copy_queue},
         {.name = copy_name(copy.operation), .args = arguments.data()}, live::GpuOpKind::copy,
         copy.bytes);
}

void Records::report(const auto& call) {
  const bool is_free = call.operation == sdk::release || call.operation == sdk::release_virtual;
  sdk::Handle owner = call.agent;
  if (!is_free) {
    owners_[call.address] = owner;
  } else if (const auto known = owners_.extract(call.address)) {
    owner = known.mapped();
  }
  const source::Allocation allocation{agent(owner).name.c_str(),
                                      is_free,
                                      call.address,
                                      call.bytes,
                                      offset_.to_host(is_free ? call.start : call.end),
                                      calls_.launch_of(call.correlation)};
  skein_source_allocation(&allocation);
}

}  // namespace skein::rocm
