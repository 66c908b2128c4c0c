#include "capture/cuda/activities.hpp"

#include <cstddef>
#include <cstdio>
#include <cstring>

#include "capture/common/hash.hpp"

namespace skein::cuda {
namespace {

using capture::Arguments;
using Kind = live::GpuOpKind;

// Records only grow from release to release, and the iterator does the stepping, so the forms of
// CUDA 12.0 serve whichever CUPTI is loaded. Here are the last members that are read of each.
static_assert(offsetof(CUpti_ActivityKernel9, graphId) == 156);
static_assert(offsetof(CUpti_ActivityMemcpy5, graphId) == 72);
static_assert(offsetof(CUpti_ActivityMemory3, deviceId) == 52);
static_assert(offsetof(CUpti_ActivityDevice5, name) == 136);

template <class Record>
const Record& as(const CUpti_Activity& record) {
  return *reinterpret_cast<const Record*>(&record);
}

const char* word_at(std::span<const char* const> words, size_t index) {
  return words[index < words.size() ? index : 0];
}

// Names and arguments are those of PyTorch's traces, so that the two can be compared.
const char* memory_name(unsigned kind) {
  static constexpr std::array words = {"Unknown", "Pageable", "Pinned",        "Device",
                                       "Array",   "Managed",  "Device Static", "Managed Static"};
  static_assert(CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC == words.size() - 1);
  return word_at(words, kind);
}

const char* direction_name(unsigned kind) {
  static constexpr std::array words = {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                                       "AtoD",    "DtoA", "DtoD", "HtoH", "PtoP"};
  static_assert(CUPTI_ACTIVITY_MEMCPY_KIND_PTOP == words.size() - 1);
  return word_at(words, kind);
}

std::string triple(int32_t x, int32_t y, int32_t z) {
  return "[" + std::to_string(x) + ", " + std::to_string(y) + ", " + std::to_string(z) + "]";
}

}  // namespace

CUptiResult Activities::for_each_record(std::span<uint8_t> buffer, auto&& visit) const {
  CUpti_Activity* record = nullptr;
  while (true) {
    const CUptiResult result = cupti_.ActivityGetNextRecord(buffer.data(), buffer.size(), &record);
    if (result != CUPTI_SUCCESS) return result;
    visit(*record);
  }
}

void Activities::take(std::span<uint8_t> buffer) {
  if (buffer.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (is_on_own_clock_) {
    offset_.update([&] {
      uint64_t now = 0;
      cupti_.GetTimestamp(&now);
      return now;
    });
  }
  for_each_record(buffer, [&](const CUpti_Activity& record) {
    if (record.kind == CUPTI_ACTIVITY_KIND_DEVICE) add_device(as<CUpti_ActivityDevice5>(record));
  });
  if (for_each_record(buffer, [&](const auto& record) { add(record); }) !=
      CUPTI_ERROR_MAX_LIMIT_REACHED) {
    skein_source_finding("gpu_records_unread", 1,
                         "CUPTI could not step through the rest of a buffer, as happens when the "
                         "program exits with work in flight.");
  }
}

Activities::Device& Activities::device(uint32_t id) {
  const auto known = devices_.find(id);
  if (known != devices_.end()) return known->second;
  return devices_[id] = {"GPU " + std::to_string(id), id};
}

// An id counts among the devices that this process sees, and the UUID is the same for all.
void Activities::add_device(const CUpti_ActivityDevice5& record) {
  const CUuuid uuid = record.isMigEnabled != 0 ? record.migUuid : record.uuid;
  capture::Hash hash;
  hash.add(uuid.bytes, sizeof uuid.bytes);
  uint32_t start = 0;
  std::memcpy(&start, uuid.bytes, sizeof start);
  std::array<char, 20> suffix{};
  std::snprintf(suffix.data(), suffix.size(), " (GPU-%08x)", __builtin_bswap32(start));
  const std::string name = std::string(record.name != nullptr ? record.name : "") + suffix.data();
  if (record.isCudaVisible == 0) return;
  devices_.try_emplace(record.id, Device{name, hash.value()}).first->second.name = name;
}

void Activities::add(const CUpti_Activity& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    add_kernel(as<CUpti_ActivityKernel9>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    add_copy(as<CUpti_ActivityMemcpy5>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    add_copy(as<CUpti_ActivityMemcpyPtoP4>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
    add_memory(as<CUpti_ActivityMemory3>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = as<CUpti_ActivityMemset4>(record);
    Arguments arguments;
    const std::string name = std::string("Memset (") + memory_name(fill.memoryKind) + ")";
    add_operation(fill, Kind::fill, name.c_str(), fill.bytes, arguments);
  }
}

void Activities::add_kernel(const CUpti_ActivityKernel9& record) {
  const std::string grid = triple(record.gridX, record.gridY, record.gridZ);
  const std::string block = triple(record.blockX, record.blockY, record.blockZ);
  Arguments arguments;
  arguments.add("grid", grid)
      .add("block", block)
      .add("registers per thread", +record.registersPerThread)
      .add("shared memory", record.staticSharedMemory + record.dynamicSharedMemory);
  add_operation(record, Kind::kernel, record.name != nullptr ? record.name : "kernel", 0,
                arguments);
}

void Activities::add_copy(const auto& record) {
  const std::string name = std::string("Memcpy ") + direction_name(record.copyKind) + " (" +
                           memory_name(record.srcKind) + " -> " + memory_name(record.dstKind) + ")";
  Arguments arguments;
  add_operation(record, Kind::copy, name.c_str(), record.bytes, arguments);
}

void Activities::add_memory(const CUpti_ActivityMemory3& record) {
  const bool is_on_host = record.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ||
                          record.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  const std::string pool =
      (is_on_host ? "CUDA" : device(record.deviceId).name) + ", " + memory_name(record.memoryKind);
  const source::Allocation call{
      pool.c_str(),
      record.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
      record.address,
      record.bytes,
      record.timestamp == 0 ? clock::host_now_ns() : offset_.to_host(record.timestamp),
      calls_.launch_of(record.correlationId)};
  skein_source_allocation(&call);
}

// Every node of a graph has the correlation id of the launch that replayed it.
void Activities::add_operation(const auto& record, Kind kind, const char* name, uint64_t bytes,
                               Arguments& arguments) {
  if (record.start == 0 || record.end == 0) {
    return skein_source_finding(
        "gpu_untimed", 1,
        "CUDA operations came without times: they had not finished when the program ended, or the "
        "device was out of memory. Synchronise before exit.");
  }
  arguments.add_unless_zero("graph id", +record.graphId)
      .add_unless_zero("graph node id", +record.graphNodeId);
  const Device& on = device(record.deviceId);
  const std::string stream = "stream " + std::to_string(record.streamId);
  const source::Queue queue{{"CUDA", on.name.c_str(), on.identity},
                            stream.c_str(),
                            uint64_t{record.contextId} << 32 | record.streamId};
  static constexpr source::Symbol mangled{""};
  const source::Work work{.queue = &queue,
                          .name = name,
                          .start_ns = offset_.to_host(record.start),
                          .end_ns = offset_.to_host(record.end),
                          .launch = calls_.launch_of(record.correlationId),
                          .args = arguments.data(),
                          .symbol = kind == Kind::kernel ? &mangled : nullptr};
  skein_source_gpu_op(&work, kind, bytes);
  skein_source_reached(live::SourceId::cuda, live::SourceStage::delivering);
}

}  // namespace skein::cuda
