// Programs with a profiler of their own, which prints all that it sees and every answer it gets.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

#include "capture/cuda/cupti.hpp"
#include "program.hpp"

namespace program {
namespace {

using skein::cuda::SharingCalls;

constexpr CUpti_ActivityKind kernels = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
// Kineto's clock is the processor's counter, which is far from any other.
constexpr uint64_t own_time = 42;

struct Profile {
  std::mutex mutex;
  std::set<uint8_t*> buffers;
  std::map<std::string, int> seen;
  const CUpti_SubscriberHandle* to_tear_down = nullptr;  // inside the next callback
};
Profile& profile = *new Profile;

void note(const std::string& what) {
  const std::scoped_lock lock(profile.mutex);
  ++profile.seen[what];
}

void print_profile() {
  const std::scoped_lock lock(profile.mutex);
  for (const auto& [what, count] : std::exchange(profile.seen, {})) {
    std::printf("%d x %s\n", count, what.c_str());
  }
}

void expect(CUptiResult result) {
  note("answer " + std::to_string(result));
}

void on_call(void* data, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* /*call*/) {
  const char* name = nullptr;
  cuptiGetCallbackName(domain, id, &name);
  note(std::string(static_cast<const char*>(data)) + name);
  if (const auto* handle = std::exchange(profile.to_tear_down, nullptr)) {
    expect(cuptiUnsubscribe(*handle));
    expect(cuptiFinalize());
  }
}

void give(uint8_t** buffer, size_t* size, size_t* most_records) {
  const std::scoped_lock lock(profile.mutex);
  *size = 1 << 16;
  *buffer = *profile.buffers.insert(static_cast<uint8_t*>(std::malloc(*size))).first;
  *most_records = 0;
}

void take(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*size*/,
          size_t valid_size) {
  if (const std::scoped_lock lock(profile.mutex); profile.buffers.erase(buffer) == 0) std::abort();
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, valid_size, &record) == CUPTI_SUCCESS) {
    const auto* work = reinterpret_cast<const Kernel*>(record);
    note(record->kind != kernels
             ? "another kind of record"
             : std::string(work->name) + (work->start == own_time ? ", on my clock" : ""));
  }
  std::free(buffer);
}

void work_to_profile() {
  launch("profiled", 10);
  stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuMemsetD8_v2,
                 [](uint32_t id) { run(CUpti_ActivityMemset4{CUPTI_ACTIVITY_KIND_MEMSET}, id); });
  synchronize();
}

// Skein ends its gap just after it has turned tracing on, and before it next takes the buffers.
void launch_once_skein_is_back(const char* name) {
  const bool is_recorded = std::getenv("CUDA_INJECTION64_PATH") != nullptr;
  if (is_recorded) wait_until(stand_in::traces_kernels);
  launch(name);
  if (is_recorded) wait_until([] { return !stand_in::holds_buffers(); });
  launch(name, 4);
}

// In Kineto's order. Its older releases give up if they cannot subscribe, and its newer ones go on.
template <bool needs_subscription, bool tears_down>
void profile_as_kineto() {
  CUpti_SubscriberHandle handle = nullptr;
  static char prefix[] = "called ";  // NOLINT(modernize-avoid-c-arrays): CUPTI takes a void*
  if (needs_subscription) {
    const CUptiResult result = cuptiSubscribe(&handle, on_call, prefix);
    expect(result);
    if (result != CUPTI_SUCCESS) return print_profile();
    expect(
        cuptiEnableCallback(1, handle, runtime, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000));
    expect(
        cuptiEnableCallback(1, handle, runtime, CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020));
  }
  expect(cuptiActivityRegisterTimestampCallback([] { return own_time; }));
  expect(cuptiActivityRegisterCallbacks(give, take));
  expect(cuptiActivityEnable(kernels));
  uint64_t time = 0;
  expect(cuptiGetTimestamp(&time));
  note("time " + std::to_string(time));
  work_to_profile();
  expect(cuptiActivityDisable(kernels));
  expect(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  uint8_t is_per_thread = 0;
  size_t size = sizeof is_per_thread;
  expect(cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &size,
                                   &is_per_thread));
  if (tears_down) {
    profile.to_tear_down = &handle;
    stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020);
  } else if (needs_subscription) {
    expect(cuptiUnsubscribe(handle));
  }
  print_profile();
}

template <class Function>
Function find(const char* name) {
  return reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
}

void profile_with_second_interface() {
  CUpti_SubscriberHandle handle = nullptr;
  skein::cuda::SubscriberOptions options{.size = sizeof options, .allows_others = 1};
  const CUptiResult result = find<decltype(SharingCalls::subscribe)>("cuptiSubscribe_v2")(
      &handle, on_call, nullptr, &options);
  expect(result);
  if (result != CUPTI_SUCCESS) return print_profile();
  expect(find<decltype(SharingCalls::register_buffers)>("cuptiActivityRegisterCallbacks_v2")(
      handle, [](uint8_t** buffer, size_t* size, size_t* most, void*) { give(buffer, size, most); },
      [](uint8_t* buffer, size_t size, size_t used, void*) {
        take(nullptr, 0, buffer, size, used);
      }));
  expect(find<decltype(SharingCalls::enable)>("cuptiActivityEnable_v2")(handle, kernels, nullptr));
  work_to_profile();
  expect(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  expect(cuptiUnsubscribe(handle));
  print_profile();
}

template <void (*run_profiler)()>
void profile_twice() {
  start_cuda();
  launch("before", 5);
  for (const char* then : {"between", "after"}) {
    run_profiler();
    launch_once_skein_is_back(then);
  }
}

}  // namespace

Scenarios scenarios_with_profilers() {
  return {{"new_kineto", profile_twice<profile_as_kineto<false, false>>},
          {"old_kineto", profile_twice<profile_as_kineto<true, false>>},
          {"kineto_with_teardown", profile_twice<profile_as_kineto<true, true>>},
          {"second_interface", profile_twice<profile_with_second_interface>}};
}

}  // namespace program
