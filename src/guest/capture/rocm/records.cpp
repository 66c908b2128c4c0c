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

// The result refers to the last two.
std::vector<skein_arg> with_more(const skein_arg* list, const std::optional<Collective>& collective,
                                 const CounterValues& counters) {
  std::vector<skein_arg> all;
  for (; list->key != nullptr; ++list) all.push_back(*list);
  if (collective) {
    all.push_back(arg("Collective name", collective->name));
    if (collective->comm[0] != '\0') all.push_back(arg("comm", collective->comm.data()));
    if (collective->ranks != 0)
      all.insert(all.end(), {arg("Group size", collective->ranks), arg("rank", collective->rank)});
  }
  for (const auto& [key, value] : counters) all.push_back(arg(key.c_str(), value));
  all.push_back({});
  return all;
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
  std::erase_if(counted_, [&](const auto& entry) {
    const std::optional<sdk::Dispatch>& held = entry.second.dispatch;
    const auto symbol = held ? symbols_.find(held->kernel) : symbols_.end();
    return symbol != symbols_.end() && symbol->second.figures.code_object == code_object.id &&
           give_up_on(entry.second);
  });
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

void Records::expect_counters(uint64_t dispatch_id) {
  constexpr size_t max_waiting = size_t{1} << 16;
  const std::scoped_lock lock(mutex_);
  counted_[dispatch_id];
  if (counted_.size() > max_waiting) give_up_on(counted_.extract(counted_.begin()).mapped());
}

void Records::add_counters(uint64_t dispatch_id, CounterValues values) {
  const std::scoped_lock lock(mutex_);
  const auto known = counted_.find(dispatch_id);
  if (known == counted_.end()) return;
  if (const std::optional<sdk::Dispatch>& held = known->second.dispatch) {
    report_kernel(*held, values);
    counted_.erase(known);
  } else {
    known->second.values = std::move(values);
  }
}

void Records::stop_waiting_for_counters() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(counted_, [&](const auto& entry) { return give_up_on(entry.second); });
}

bool Records::give_up_on(const Counted& counted) {
  if (!counted.dispatch) return false;
  report_kernel(*counted.dispatch, {});
  skein_source_finding("gpu_counters_missing", 1,
                       "The counters of some kernels did not come in time; wait for the GPU before "
                       "the program exits.");
  return true;
}

void Records::report(const sdk::Dispatch& dispatch) {
  const auto known = counted_.find(dispatch.dispatch_id);
  if (known == counted_.end()) return report_kernel(dispatch, {});
  if (const std::optional<CounterValues>& values = known->second.values) {
    report_kernel(dispatch, *values);
    counted_.erase(known);
  } else {
    known->second.dispatch = dispatch;
  }
}

void Records::report_kernel(const sdk::Dispatch& dispatch, const CounterValues& counters) {
  const Origins::Origin origin = origins_.of(dispatch.correlation);
  Arguments arguments;
  arguments.add_shape(widened(dispatch.grid), widened(dispatch.workgroup))
      .add_unless_zero("private_segment_size", dispatch.private_segment_size)
      .add_unless_zero("group_segment_size", dispatch.group_segment_size)
      .add("dispatch_id", dispatch.dispatch_id);
  if (origin.stream != 0) arguments.add("queue", dispatch.queue);
  const std::vector<skein_arg> all = with_more(arguments.data(), origin.collective, counters);
  source::Work work{.name = "unknown kernel", .args = all.data()};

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
  // HIP shares a few queues of the hardware among its streams.
  constexpr uint64_t of_stream = uint64_t{1} << 62;
  const std::string row =
      origin.stream != 0 ? origin.stream_name : "Queue " + std::to_string(dispatch.queue);
  const uint64_t number = origin.stream != 0 ? of_stream | origin.stream : dispatch.queue;
  report(dispatch, {{"ROCm", on.name.c_str(), on.identity}, row.c_str(), number}, work,
         live::GpuOpKind::kernel, origin.collective ? origin.collective->bytes : 0);
}

// Copies go through engines of their own, and belong to the GPU at either end.
void Records::report(const sdk::Copy& copy) {
  constexpr uint64_t copy_queue = UINT64_MAX;
  const Agent& from = agent(copy.from_agent);
  const Agent& to = agent(copy.to_agent);
  const Agent& on = from.is_gpu && !to.is_gpu ? from : to;
  Arguments arguments;
  arguments.add("from", from.name).add("to", to.name);
  const Origins::Origin origin = origins_.of(copy.correlation);
  if (origin.stream != 0) arguments.add("stream", origin.stream_name);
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

// No address is told. A queue has one block of each kind, which a larger one replaces.
void Records::note_scratch(const sdk::ScratchEvent& event, bool allocates, skein_id call) {
  const uint64_t block = 4 * (event.queue + 1) + (event.flags & 2);
  const std::scoped_lock lock(mutex_);
  const std::string pool = "scratch of " + agent(event.agent).name;
  source::Allocation change{pool.c_str(), true, block, 0, clock::host_now_ns(), call};
  if (scratch_blocks_.erase(block) != 0) skein_source_allocation(&change);
  if (!allocates || event.bytes == 0) return;
  scratch_blocks_.insert(block);
  change = {pool.c_str(), false, block, event.bytes, clock::host_now_ns(), call};
  skein_source_allocation(&change);
}

}  // namespace skein::rocm
