#include "capture/cuda/activities.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cinttypes>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <optional>
#include <utility>

#include "capture/common/hash.hpp"

namespace skein::cuda {
namespace {

using capture::Arguments;
using Kind = live::GpuOpKind;

// Records only grow from release to release, and the iterator does the stepping, so the forms of
// CUDA 12.0 serve whichever CUPTI is loaded. Here are the last members that are read of each.
static_assert(offsetof(CUpti_ActivityKernel9, graphId) == 156);
static_assert(offsetof(CUpti_ActivityMemcpy5, graphId) == 72);
static_assert(offsetof(CUpti_ActivityMemory3, memoryPoolConfig.utilizedSize) == 112);
static_assert(offsetof(CUpti_ActivityMemoryPool2, utilizedSize) == 64);
static_assert(offsetof(CUpti_ActivityUnifiedMemoryCounter2, flags) == 56);
static_assert(offsetof(CUpti_ActivityDevice4, name) == 136);

template <class Record>
const Record& as(const CUpti_Activity& record) {
  return *reinterpret_cast<const Record*>(&record);
}

uint32_t device_of(const CUpti_ActivityUnifiedMemoryCounter2& record) {
  return record.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD
             ? record.dstId
             : record.srcId;
}

std::optional<uint32_t> device_of(const CUpti_Activity& record) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return as<CUpti_ActivityKernel9>(record).deviceId;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return as<CUpti_ActivityMemcpy5>(record).deviceId;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return as<CUpti_ActivityMemcpyPtoP4>(record).deviceId;
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return as<CUpti_ActivityMemset4>(record).deviceId;
    case CUPTI_ACTIVITY_KIND_MEMORY_POOL:
      return as<CUpti_ActivityMemoryPool2>(record).deviceId;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return device_of(as<CUpti_ActivityUnifiedMemoryCounter2>(record));
    case CUPTI_ACTIVITY_KIND_MEMORY2: {
      const auto& call = as<CUpti_ActivityMemory3>(record);
      const bool is_on_host = call.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ||
                              call.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
      return is_on_host ? std::nullopt : std::optional(+call.deviceId);
    }
    default:
      return std::nullopt;
  }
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

// Null for a kind of record that is no copy.
const char* migration_name(CUpti_ActivityUnifiedMemoryCounterKind kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
      return "Unified Memory HtoD";
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
      return "Unified Memory DtoH";
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
      return "Unified Memory DtoD";
    default:
      return nullptr;
  }
}

const char* cause_name(unsigned cause) {
  static constexpr std::array words = {"unknown",  "program",  "fault",
                                       "prefetch", "eviction", "access counters"};
  static_assert(CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_ACCESS_COUNTERS == words.size() - 1);
  return word_at(words, cause);
}

uint64_t queue_number(uint32_t context, uint32_t stream) {
  return uint64_t{context} << 32 | stream;
}

std::string triple(int32_t x, int32_t y, int32_t z) {
  return "[" + std::to_string(x) + ", " + std::to_string(y) + ", " + std::to_string(z) + "]";
}

}  // namespace

CUptiResult Activities::for_each_record(std::span<uint8_t> buffer, auto&& visit) const {
  CUpti_Activity* record = nullptr;
  while (true) {
    const CUptiResult result = subscription_.next_record(buffer, &record);
    if (result != CUPTI_SUCCESS) return result;
    visit(*record);
  }
}

void Activities::take(std::span<uint8_t> buffer) {
  constexpr size_t most_waiting = 64;
  if (buffer.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (subscription_.is_on_skeins_clock()) {
    offset_ = {};
  } else {
    offset_.update([&] { return subscription_.now(); });
  }
  for_each_record(buffer, [&](const CUpti_Activity& record) {
    if (record.kind == CUPTI_ACTIVITY_KIND_DEVICE) add_device(as<CUpti_ActivityDevice4>(record));
  });
  if (knows_devices_in(buffer) || waiting_.size() == most_waiting) {
    add_all(buffer);
  } else {
    waiting_.emplace_back(buffer.begin(), buffer.end());
  }
  std::erase_if(waiting_, [&](std::vector<uint8_t>& earlier) {
    const bool is_ready = knows_devices_in(earlier);
    if (is_ready) add_all(earlier);
    return is_ready;
  });
}

void Activities::stop_waiting_for_devices() {
  const std::scoped_lock lock(mutex_);
  for (std::vector<uint8_t>& buffer : std::exchange(waiting_, {})) add_all(buffer);
}

void Activities::add_held_kernels(Release release) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(held_kernels_, [&](const CUpti_ActivityKernel9& record) {
    if (release == Release::those_known && must_be_held(record)) return false;
    add_kernel(record);
    return true;
  });
}

// A device that is still unknown has had no work to wait for.
void Activities::add_waits(const std::vector<Streams::Wait>& waits) {
  if (waits.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (const auto& [waiter, awaited] : waits) {
    if (!devices_.contains(waiter.device) || !devices_.contains(awaited.device)) continue;
    const auto queue_at = [&](const Streams::Point& point) {
      return source::Queue{device(point.device).described(), "",
                           queue_number(point.context, point.stream)};
    };
    const std::array queues = {queue_at(waiter), queue_at(awaited)};
    const source::QueuePoint from = {&queues[1], awaited.time_ns};
    const source::QueuePoint to = {queues.data(), waiter.time_ns};
    skein_source_queue_wait(&to, &from);
  }
}

bool Activities::knows_devices_in(std::span<uint8_t> buffer) const {
  bool knows_all = true;
  for_each_record(buffer, [&](const CUpti_Activity& record) {
    const std::optional<uint32_t> id = device_of(record);
    if (id && !devices_.contains(*id)) knows_all = false;
  });
  return knows_all;
}

void Activities::add_all(std::span<uint8_t> buffer) {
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
  // Every rank may see its own GPU as number 0, so the number alone would merge them.
  skein_source_finding(
      "gpu_unidentified", 1,
      "CUPTI did not say in time which GPU a process used. It is listed by itself, "
      "even if other processes used the same one.");
  const std::string name = "GPU " + std::to_string(id) + " of process " + std::to_string(getpid());
  const int64_t now = clock::host_now_ns();
  capture::Hash hash;
  hash.add(name.data(), name.size());
  hash.add(&now, sizeof now);
  return devices_[id] = {name, hash.value()};
}

// An id counts among the devices that this process sees, and the UUID is the same for all.
void Activities::add_device(const CUpti_ActivityDevice4& record) {
  const CUuuid uuid = record.isMigEnabled != 0 ? record.migUuid : record.uuid;
  capture::Hash hash;
  hash.add(uuid.bytes, sizeof uuid.bytes);
  uint32_t start = 0;
  std::memcpy(&start, uuid.bytes, sizeof start);
  std::array<char, 20> suffix{};
  std::snprintf(suffix.data(), suffix.size(), " (GPU-%08x)", __builtin_bswap32(start));
  const std::string name = std::string(record.name != nullptr ? record.name : "") + suffix.data();
  if (record.isCudaVisible == 0) return;
  devices_
      .try_emplace(record.id,
                   Device{name, hash.value(), std::bit_cast<Monitor::Uuid>(CUuuid(record.uuid))})
      .first->second.name = name;
}

void Activities::add(const CUpti_Activity& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = as<CUpti_ActivityKernel9>(record);
    if (must_be_held(kernel)) return held_kernels_.push_back(kernel);
    add_kernel(kernel);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    add_copy(as<CUpti_ActivityMemcpy5>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    add_copy(as<CUpti_ActivityMemcpyPtoP4>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
    add_memory(as<CUpti_ActivityMemory3>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMORY_POOL) {
    add_pool(as<CUpti_ActivityMemoryPool2>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
    add_paging(as<CUpti_ActivityUnifiedMemoryCounter2>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = as<CUpti_ActivityMemset4>(record);
    Arguments arguments;
    const std::string name = std::string("Memset (") + memory_name(fill.memoryKind) + ")";
    add_operation(fill, Kind::fill, name.c_str(), fill.bytes, arguments);
  }
}

bool Activities::must_be_held(const CUpti_ActivityKernel9& record) const {
  constexpr int64_t longest_hold_ns = 1'000'000'000;  // a thread that hangs in NCCL may be killed
  const Origins::Origin origin =
      host_.origins.of(host_.calls.launch_of(record.correlationId), record.graphNodeId);
  return origin.collective && origin.collective->is_launching &&
         clock::host_now_ns() - offset_.to_host(record.end) < longest_hold_ns;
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
  const std::optional<uint32_t> id = device_of(reinterpret_cast<const CUpti_Activity&>(record));
  const std::string pool = (id ? device(*id).name : "CUDA") + ", " + memory_name(record.memoryKind);
  const source::Allocation call{
      pool.c_str(),
      record.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
      record.address,
      record.bytes,
      record.timestamp == 0 ? clock::host_now_ns() : offset_.to_host(record.timestamp),
      host_.calls.launch_of(record.correlationId)};
  skein_source_allocation(&call);
  const auto& from = record.memoryPoolConfig;
  if (id && from.memoryPoolType == CUPTI_ACTIVITY_MEMORY_POOL_TYPE_LOCAL)
    pools_.add(device(*id).name, {from.address, call.time_ns, from.pool.size, from.utilizedSize});
}

// An imported pool belongs to another process, and its record has no sizes.
void Activities::add_pool(const CUpti_ActivityMemoryPool2& record) {
  if (record.memoryPoolType != CUPTI_ACTIVITY_MEMORY_POOL_TYPE_LOCAL || record.timestamp == 0)
    return;
  const bool is_gone =
      record.memoryPoolOperationType == CUPTI_ACTIVITY_MEMORY_POOL_OPERATION_TYPE_DESTROYED;
  pools_.add(device(record.deviceId).name,
             {record.address, offset_.to_host(record.timestamp), is_gone ? 0 : record.size,
              is_gone ? 0 : record.utilizedSize});
}

void Activities::add_paging(const CUpti_ActivityUnifiedMemoryCounter2& record) {
  if (record.start == 0 || record.end == 0) return;
  const source::Queue queue{device(device_of(record)).described(), "unified memory", UINT64_MAX};
  Arguments arguments;
  arguments.add("address", +record.address);
  source::Work work{.queue = &queue,
                    .name = migration_name(record.counterKind),
                    .start_ns = offset_.to_host(record.start),
                    .end_ns = offset_.to_host(record.end)};
  if (work.name != nullptr) {
    work.args = arguments.add("cause", cause_name(record.flags)).data();
    skein_source_gpu_op(&work, Kind::copy, record.value);
  } else if (record.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT) {
    work.name = "page fault";
    work.args = arguments.add("fault groups", +record.value).data();
    skein_source_gpu_range(&work, live::GpuRangeKind::fault);
  }
}

// Every node of a graph has the correlation id of the launch that replayed it.
void Activities::add_operation(const auto& record, Kind kind, const char* name, uint64_t bytes,
                               Arguments& arguments) {
  if (record.start == 0 || record.end == 0) {
    ++untimed_;
    return skein_source_finding(
        "gpu_untimed", 1,
        "CUDA operations came without times: they had not finished when the program ended or "
        "started a profiler of its own, or the device was out of memory. Synchronise before.");
  }
  latest_end_ = std::max(latest_end_.load(), offset_.to_host(record.end));
  arguments.add_unless_zero("graph id", +record.graphId)
      .add_unless_zero("graph node id", +record.graphNodeId);
  const skein_id launch = host_.calls.launch_of(record.correlationId);
  const Origins::Origin origin = host_.origins.of(launch, record.graphNodeId);
  std::array<char, 17> communicator{};
  if (origin.collective && kind == Kind::kernel) {
    const Collective& whole = origin.collective->whole;
    bytes = whole.bytes / origin.collective->kernels;
    arguments.add("Collective name", whole.name.data()).add_unless_zero("Group size", whole.ranks);
    std::snprintf(communicator.data(), communicator.size(), "%016" PRIx64, whole.communicator);
    if (whole.communicator != 0) arguments.add("comm", communicator.data());
  }
  Device& on = device(record.deviceId);
  if (const auto uuid = std::exchange(on.unwatched, {})) host_.monitor.watch(*uuid, on.name);
  const std::string stream = host_.streams.name_of(record.streamId);
  const source::Queue queue{on.described(), stream.c_str(),
                            queue_number(record.contextId, record.streamId)};
  static constexpr source::Symbol mangled{""};
  const source::Work work{.queue = &queue,
                          .name = name,
                          .start_ns = offset_.to_host(record.start),
                          .end_ns = offset_.to_host(record.end),
                          .launch = launch,
                          .args = arguments.data(),
                          .symbol = kind == Kind::kernel ? &mangled : nullptr};
  skein_source_gpu_node(&work, kind, bytes, &origin.capture);
  skein_source_reached(live::SourceId::cuda, live::SourceStage::delivering);
}

}  // namespace skein::cuda
