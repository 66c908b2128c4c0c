// Programs that leave CUPTI to Skein.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "program.hpp"

namespace program {
namespace {

void change_memory(CUpti_CallbackId function, CUpti_ActivityMemoryOperationType type) {
  stand_in::call(runtime, function, [&](uint32_t id) {
    CUpti_ActivityMemory4 record{CUPTI_ACTIVITY_KIND_MEMORY2, type,
                                 CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};
    record.correlationId = id;
    record.address = 0x7000;
    record.bytes = 4096;
    stand_in::add(record.kind, [&](const stand_in::Clock& now) {
      record.timestamp = now();
      return bytes_of(record);
    });
  });
}

void everything() {
  start_cuda();
  change_memory(CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020,
                CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION);
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyAsync_v3020, [](uint32_t id) {
    CUpti_ActivityMemcpy6 copy{CUPTI_ACTIVITY_KIND_MEMCPY};
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    copy.srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    copy.bytes = 4096;
    run(copy, id);
  });
  stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuMemsetD8_v2, [](uint32_t id) {
    CUpti_ActivityMemset4 fill{CUPTI_ACTIVITY_KIND_MEMSET};
    fill.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    fill.bytes = 64;
    run(fill, id);
  });
  launch("_Z4axpyIfEvT_PS0_");
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000, [](uint32_t id) {
    Kernel node = kernel("node");
    node.graphId = 3;
    node.graphNodeId = 31;
    run(node, id);
    CUpti_ActivityMemcpyPtoP4 copy{CUPTI_ACTIVITY_KIND_MEMCPY2};
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
    copy.srcKind = copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    copy.bytes = 128;
    copy.graphId = 3;
    copy.graphNodeId = 32;
    run(copy, id);
  });
  change_memory(CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020,
                CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE);
}

void lossy() {
  start_cuda();
  launch("kept");
  stand_in::drop(12);
  const Kernel running = kernel("running at exit");
  stand_in::add(
      running.kind, [&](const stand_in::Clock&) { return bytes_of(running); }, false);
}

void trivial_calls() {
  start_cuda();
  stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuGetProcAddress_v2);
  stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuStreamIsCapturing_ptsz);
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaStreamIsCapturing_ptsz_v10000);
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaStreamGetCaptureInfo_v2_ptsz_v11030);
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaStreamSynchronize_ptsz_v7000);
}

void device_graph() {
  start_cuda();
  for (const uint64_t flags : {0, +CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH}) {
    const std::array<uint64_t, 3> parameters{0, 0, flags};
    stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, {}, &parameters);
  }
}

// Ends.

void hang() {
  start_cuda();
  launch("before_the_hang");
  std::printf("%d is waiting\n", getpid());
  std::fflush(stdout);
  pause();
}

void in_child(void (*work)()) {
  if (fork() == 0) work();
  wait(nullptr);
}

void worker() {
  std::signal(SIGTERM, _exit);  // which gives the program an entry of its own for that
  in_child([] {
    start_cuda();
    launch("work", 101);
    stand_in::exit_suddenly();
  });
}

void quick_worker() {
  start_cuda();
  launch("work", 101);
  std::quick_exit(0);
}

// Such a process may not open its own memory as a file, unless it is root's.
void hardened_worker() {
  dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  if (geteuid() == 0) setfsuid(65534);
  prctl(PR_SET_DUMPABLE, 0);
  start_cuda();
  launch("work", 101);
  stand_in::exit_suddenly();
}

void waiting_children() {
  start_cuda();
  launch("work", 101);
  in_child([] {
    synchronize();
    cuptiActivityFlushAll(0);
    std::exit(0);
  });
}

void main_thread_ends() {
  start_cuda();
  launch("work", 101);
  pthread_exit(nullptr);
}

void killed_after_waiting() {
  start_cuda();
  launch("work", 101);
  synchronize();
  raise(SIGKILL);
}

void waits_often() {
  start_cuda();
  for (int i = 0; i < 2000; ++i) {
    launch("work");
    synchronize();
  }
  std::printf("%zu\n", stand_in::own_flushes());
  std::fflush(stdout);
  wait_until([] { return !stand_in::holds_buffers(); });
  raise(SIGKILL);
}

void killed_after_polling() {
  start_cuda();
  launch("work", 101);
  for (const int result : {+CUDA_ERROR_NOT_READY, +CUDA_SUCCESS}) {
    stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuEventQuery, {}, nullptr, result);
  }
  raise(SIGKILL);
}

void out_of_memory() {
  start_cuda();
  launch("first");
  synchronize();
  wait_until([] { return !stand_in::holds_buffers(); });
  const Kernel record = kernel("with no memory left");
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  stand_in::add(record.kind, [&](const stand_in::Clock& now) {
    Kernel timed = record;
    timed.start = timed.end = now();
    std::string bytes = bytes_of(timed);
    const rlimit none{0, limit.rlim_max};
    setrlimit(RLIMIT_AS, &none);
    return bytes;
  });
  setrlimit(RLIMIT_AS, &limit);
}

// Devices.

template <char uuid>
void late_device() {
  start_driver();
  launch("early");
  wait_until([] { return !stand_in::holds_buffers(); });
  announce_device(uuid);
}

void no_device() {
  start_driver();
  launch("nowhere");
}

// Stretches.

void start_profile() {
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStart_v4000);
}

void stop_profile() {
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStop_v4000);
}

void windowed() {
  start_cuda();
  launch("warm_up");
  start_profile();
  launch("measured");
  stop_profile();
  launch("cool_down");
}

void never_stops() {
  start_cuda();
  start_profile();
  launch("unstopped");
}

template <bool is_killed>
void ends_while_stopped() {
  start_cuda();
  stop_profile();
  usleep(500'000);
  if (is_killed) raise(SIGKILL);
  stand_in::exit_suddenly();
}

void two_ranks() {
  start_cuda();
  start_profile();
  launch("before_the_other");
  in_child([] { execl("/proc/self/exe", "cuda_host", "windowed", nullptr); });
  launch("after_the_other");
  stop_profile();
  launch("after_both");
}

void launch_and_tell_cost(const char* name) {
  const size_t before = stand_in::work_done();
  launch(name, 10);
  std::printf("%s: %zu\n", name, stand_in::work_done() - before);
}

void paused() {
  void* skein = start_driver();
  announce_device();
  launch_and_tell_cost("paused");
  reinterpret_cast<void (*)()>(dlsym(skein, "skein_resume"))();
  launch_and_tell_cost("resumed");
  reinterpret_cast<void (*)()>(dlsym(skein, "skein_pause"))();
  wait_until([] { return !stand_in::traces_kernels(); });
  launch_and_tell_cost("paused again");
}

}  // namespace

Scenarios plain_scenarios() {
  return {{"everything", everything},
          {"lossy", lossy},
          {"trivial_calls", trivial_calls},
          {"device_graph", device_graph},
          {"hang", hang},
          {"worker", worker},
          {"quick_worker", quick_worker},
          {"hardened_worker", hardened_worker},
          {"waiting_children", waiting_children},
          {"main_thread_ends", main_thread_ends},
          {"never_stops", never_stops},
          {"exits_while_stopped", ends_while_stopped<false>},
          {"killed_while_stopped", ends_while_stopped<true>},
          {"killed_after_waiting", killed_after_waiting},
          {"killed_after_polling", killed_after_polling},
          {"waits_often", waits_often},
          {"out_of_memory", out_of_memory},
          {"late_device_1", late_device<1>},
          {"late_device_2", late_device<2>},
          {"no_device", no_device},
          {"windowed", windowed},
          {"two_ranks", two_ranks},
          {"paused", paused}};
}

}  // namespace program
