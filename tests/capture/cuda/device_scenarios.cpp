// Programs that use pools and unified memory, or run on a GPU that is held down.
#include <dlfcn.h>

#include "program.hpp"

namespace program {
namespace {

void pools() {
  start_cuda();
  for (const uint64_t used : {100, 300}) {
    stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaMallocAsync_v11020, [&](uint32_t id) {
      CUpti_ActivityMemory4 record{CUPTI_ACTIVITY_KIND_MEMORY2,
                                   CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
                                   CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, id, used};
      record.memoryPoolConfig.memoryPoolType = CUPTI_ACTIVITY_MEMORY_POOL_TYPE_LOCAL;
      record.memoryPoolConfig.pool.size = 1024;
      record.memoryPoolConfig.utilizedSize = used;
      stand_in::add(record.kind, [&](const stand_in::Clock& now) {
        record.timestamp = now();
        return bytes_of(record);
      });
    });
  }
  Pool trim{CUPTI_ACTIVITY_KIND_MEMORY_POOL, CUPTI_ACTIVITY_MEMORY_POOL_OPERATION_TYPE_TRIMMED,
            CUPTI_ACTIVITY_MEMORY_POOL_TYPE_LOCAL};
  trim.size = 512;
  trim.utilizedSize = 300;
  stand_in::add(trim.kind, [&](const stand_in::Clock& now) {
    trim.timestamp = now();
    return bytes_of(trim);
  });
}

void page(CUpti_ActivityUnifiedMemoryCounterKind kind, uint64_t value, uint64_t length_us) {
  Paging record{CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, kind, value};
  record.address = 4096;
  record.flags = CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_COHERENCE;
  // The host has an id too.
  if (kind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD) record.srcId = 99;
  stand_in::add(record.kind, [&](const stand_in::Clock& now) {
    record.start = now();
    record.end = record.start + length_us * 1000;
    return bytes_of(record);
  });
}

void unified_memory() {
  start_cuda();
  page(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH, 1, 5);  // nobody has asked
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaMallocManaged_v6000);
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStart_v4000);
  launch_on(7, "touch", 0, 300'000);
  page(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT, 3, 250'000);
  page(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, 65'536, 5);
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020,
                 [](uint32_t /*id*/) { usleep(300'000); });
}

// It keeps the GPU busy until the stand-in for NVML has been read four times.
void hot() {
  void* const nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  const auto readings = reinterpret_cast<int (*)()>(dlsym(nvml, "readings_so_far"));
  start_cuda();
  for (int i = 0; i < 1000 && readings() < 4; ++i) {
    launch_on(7, "gemm", 0, 50'000);
    stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020,
                   [](uint32_t /*id*/) { usleep(50'000); });
  }
}

}  // namespace

Scenarios device_scenarios() {
  return {{"pools", pools}, {"unified_memory", unified_memory}, {"hot", hot}};
}

}  // namespace program
