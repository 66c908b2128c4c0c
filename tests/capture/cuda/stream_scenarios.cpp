// Programs with several streams, with graphs, and with calls that fail.
#include <nvtx3/nvToolsExtCuda.h>

#include <array>

#include "program.hpp"

namespace program {
namespace {

void call_with(CUpti_CallbackId function, uintptr_t first, uintptr_t second = 0, int result = 0) {
  const std::array<uintptr_t, 3> parameters = {first, second};
  stand_in::call(runtime, function, {}, &parameters, result);
  usleep(50);
}

void record_event(uintptr_t event, uintptr_t stream) {
  call_with(CUPTI_RUNTIME_TRACE_CBID_cudaEventRecord_v3020, event, stream);
}

void wait_for(uintptr_t stream, uintptr_t event) {
  call_with(CUPTI_RUNTIME_TRACE_CBID_cudaStreamWaitEvent_v3020, stream, event);
}

void waits() {
  start_cuda();
  nvtxNameCuStreamA(reinterpret_cast<CUstream>(21), "loader");  // NOLINT(*-int-to-ptr)
  launch_on(21, "earlier");
  launch_on(21, "produce");
  record_event(1, 21);
  launch_on(21, "later");
  wait_for(22, 1);
  launch_on(22, "consume");
  launch_on(22, "go_on");

  // Stream 23 has no work, and passes its wait on.
  record_event(1, 22);
  wait_for(23, 1);
  record_event(2, 23);
  call_with(CUPTI_RUNTIME_TRACE_CBID_cudaStreamWaitEvent_ptsz_v7000, 0, 2);
  launch_on(13, "on_the_threads_own");
}

void false_waits() {
  start_cuda();
  launch_on(21, "before");
  record_event(1, 21);
  wait_for(21, 1);
  call_with(CUPTI_RUNTIME_TRACE_CBID_cudaStreamWaitEvent_v3020, 22, 1, 400);
  wait_for(stand_in::foreign_stream, 1);
  call_with(CUPTI_RUNTIME_TRACE_CBID_cudaEventDestroy_v3020, 1);
  wait_for(22, 1);

  call_with(CUPTI_RUNTIME_TRACE_CBID_cudaStreamBeginCapture_v10000, 21);
  record_event(2, 21);
  wait_for(22, 2);
  record_event(3, 22);
  wait_for(21, 3);
  call_with(CUPTI_RUNTIME_TRACE_CBID_cudaStreamEndCapture_v10000, 21);
  launch_on(22, "after");
  launch_on(21, "last");
}

void graphs() {
  start_cuda();
  for (const uintptr_t node : {1, 2}) {
    nvtxRangePushA(node == 1 ? "attention" : "feed forward");
    capture(node);
    nvtxRangePop();
    clone_node(node, node + 10);
  }
  for (int step = 0; step < 3; ++step) {
    nvtxRangePushA("step");
    replay({{11, "softmax"}, {12, "gemm"}, {13, "added_by_hand"}});
    nvtxRangePop();
  }
}

void failures() {
  start_cuda();
  nvtxRangePushA("load weights");
  for (int attempt = 0; attempt < 2; ++attempt) {
    stand_in::call(
        runtime, CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020,
        [](uint32_t) { stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, {}, {}, 2); },
        nullptr, 2);
  }
  nvtxRangePop();
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaEventQuery_v3020, {}, nullptr, 600);
  stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, {}, nullptr, 700);
}

void first_launch() {
  start_cuda();
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, [](uint32_t /*id*/) {
    CUpti_ModuleResourceData module{.cubinSize = 4096};
    stand_in::announce(CUPTI_CBID_RESOURCE_MODULE_LOADED, &module);
  });
}

// A deep stack takes a microsecond.
void launch_quickly(const char* name, int depth = 200) {
  if (depth > 0) return launch_quickly(name, depth - 1);
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, [&](uint32_t id) {
    Kernel record = kernel(name);
    record.correlationId = id;
    stand_in::add(record.kind, [&](const stand_in::Clock& now) {
      record.start = now() + 1'000'000;
      record.end = record.start + 100;
      return bytes_of(record);
    });
  });
}

void many_launches() {
  start_cuda();
  for (int frame = 0; frame < 200; ++frame) {
    usleep(2000);
    for (int i = 0; i < 400; ++i) launch_quickly("small");
  }
}

}  // namespace

Scenarios stream_scenarios() {
  return {{"waits", waits},       {"false_waits", false_waits},   {"graphs", graphs},
          {"failures", failures}, {"first_launch", first_launch}, {"many_launches", many_launches}};
}

}  // namespace program
