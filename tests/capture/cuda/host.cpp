// cuda_host SCENARIO: plays a CUDA program and its driver, with records in the forms that are
// current in the installed CUPTI.
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <cupti_version.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

#include "stand_in.hpp"

namespace {

#if CUPTI_API_VERSION >= 130200
using Kernel = CUpti_ActivityKernel11;
#elif CUPTI_API_VERSION >= 130000
using Kernel = CUpti_ActivityKernel10;
#else
using Kernel = CUpti_ActivityKernel9;
#endif

constexpr CUpti_CallbackDomain runtime = CUPTI_CB_DOMAIN_RUNTIME_API;
constexpr CUpti_CallbackDomain driver = CUPTI_CB_DOMAIN_DRIVER_API;

void add(const auto& record, bool is_finished = true) {
  stand_in::add(reinterpret_cast<const CUpti_Activity&>(record), sizeof record, is_finished);
}

// It takes 5 us on stream 7.
template <class Record>
Record operation(CUpti_ActivityKind kind, uint32_t correlation) {
  Record record{};
  record.kind = kind;
  usleep(50);
  record.start = stand_in::now();
  record.end = record.start + 5000;
  usleep(50);
  record.streamId = 7;
  record.correlationId = correlation;
  return record;
}

Kernel kernel(const char* name, uint32_t correlation) {
  auto record = operation<Kernel>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, correlation);
  record.name = name;
  record.gridX = 80;
  record.blockX = 256;
  record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
  record.registersPerThread = 32;
  record.staticSharedMemory = 1024;
  record.dynamicSharedMemory = 512;
  return record;
}

void launch(const char* name) {
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, [&](uint32_t /*id*/) {
    stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                   [&](uint32_t id) { add(kernel(name, id)); });
  });
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020);
}

void change_memory(CUpti_CallbackId function, CUpti_ActivityMemoryOperationType type) {
  stand_in::call(runtime, function, [&](uint32_t id) {
    CUpti_ActivityMemory4 record{CUPTI_ACTIVITY_KIND_MEMORY2, type,
                                 CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};
    record.correlationId = id;
    record.address = 0x7000;
    record.bytes = 4096;
    record.timestamp = stand_in::now();
    add(record);
  });
}

void start_cuda() {
  void* tool = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  if (reinterpret_cast<int (*)()>(dlsym(tool, "InitializeInjection"))() != 1) std::abort();
  CUpti_ActivityDevice5 device{CUPTI_ACTIVITY_KIND_DEVICE};
  device.name = "NVIDIA H100";
  device.uuid.bytes[0] = 0x1a;
  device.isCudaVisible = 1;
  add(device);
}

void everything() {
  change_memory(CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020,
                CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION);
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyAsync_v3020, [](uint32_t id) {
    auto copy = operation<CUpti_ActivityMemcpy6>(CUPTI_ACTIVITY_KIND_MEMCPY, id);
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    copy.srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    copy.bytes = 4096;
    add(copy);
  });
  stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuMemsetD8_v2, [](uint32_t id) {
    auto fill = operation<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET, id);
    fill.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    fill.bytes = 64;
    add(fill);
  });
  launch("_Z4axpyIfEvT_PS0_");
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000, [](uint32_t id) {
    Kernel node = kernel("node", id);
    node.graphId = 3;
    node.graphNodeId = 31;
    add(node);
    auto copy = operation<CUpti_ActivityMemcpyPtoP4>(CUPTI_ACTIVITY_KIND_MEMCPY2, id);
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
    copy.srcKind = copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    copy.bytes = 128;
    copy.graphId = 3;
    copy.graphNodeId = 32;
    add(copy);
  });
  change_memory(CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020,
                CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE);
}

void lossy() {
  launch("kept");
  stand_in::drop(12);
  Kernel running = kernel("running at exit", 0);
  running.end = 0;
  add(running, false);
}

void windowed() {
  launch("warm_up");
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStart_v4000);
  launch("measured");
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStop_v4000);
  launch("cool_down");
}

void hang() {
  launch("before_the_hang");
  std::printf("%d is waiting\n", getpid());
  std::fflush(stdout);
  pause();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> scenarios{
      {"everything", everything}, {"own_clock", everything}, {"taken", everything},
      {"lossy", lossy},           {"windowed", windowed},    {"hang", hang}};
  if (argc != 2 || !scenarios.contains(argv[1])) return 2;
  stand_in::is_taken = std::string_view(argv[1]) == "taken";
  stand_in::refuses_clocks = std::string_view(argv[1]) == "own_clock";
  start_cuda();
  scenarios.at(argv[1])();
}
