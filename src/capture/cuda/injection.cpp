// What CUDA's driver calls as it initialises. Neither that nor any callback may call into CUDA.
#include <skein/session.h>

#include <cstdlib>

#include "capture/common/guard.hpp"
#include "capture/common/ticker.hpp"
#include "capture/cuda/activities.hpp"
#include "capture/cuda/api_calls.hpp"

namespace skein::cuda {
namespace {

using namespace std::chrono_literals;
using capture::guarded;

constexpr size_t buffer_size = size_t{1} << 20;

struct State {
  Cupti cupti;
  ApiCalls api;
  Activities activities{cupti, api.calls()};
  // CUPTI's own periodic flush gives only full buffers, which a kill would take with it.
  capture::Ticker flusher{"skein-cuda", 100ms, [this] {
                            cupti.ActivityFlushAll(0);
                            return true;
                          }};
};

State& state() {
  return capture::lasting<State>();
}

void CUPTIAPI on_call(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void* data) {
  if (domain != CUPTI_CB_DOMAIN_RUNTIME_API && domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
  switch (state().api.note(domain, id, *static_cast<const CUpti_CallbackData*>(data))) {
    case ApiCalls::Duty::launch:
      return state().flusher.wake();
    case ApiCalls::Duty::flush:
      return void(state().cupti.ActivityFlushAll(0));
    case ApiCalls::Duty::pause:
      return skein_pause();
    case ApiCalls::Duty::resume:
      return skein_resume();
    case ApiCalls::Duty::none:
      return;
  }
}

// Without a buffer CUPTI drops records, and counts them.
void CUPTIAPI give_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *buffer = static_cast<uint8_t*>(std::malloc(buffer_size));
  *size = *buffer != nullptr ? buffer_size : 0;
  *most_records = 0;
}

void report_dropped(CUcontext context, uint32_t stream) {
  size_t dropped = 0;
  if (state().cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) != CUPTI_SUCCESS)
    return;
  skein_source_finding("dropped_gpu_ops", dropped,
                       "CUPTI had no room for some records, so CUDA operations are missing.");
}

void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/,
                          size_t valid_size) {
  guarded([&] { state().activities.take({buffer, valid_size}); });
  std::free(buffer);
  report_dropped(context, stream);
}

// An ordinary flush withholds any buffer that has an unfinished record.
void flush_at_exit() {
  if (!state().flusher.is_in_own_process()) return;
  state().flusher.stop();
  state().cupti.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  report_dropped(nullptr, 0);
}

CUptiResult enable(CUpti_SubscriberHandle subscriber) {
  const Cupti& cupti = state().cupti;
  // Before any activity is enabled, or its records would be on the wall clock.
  if (cupti.ActivityRegisterTimestampCallback(
          [] { return static_cast<uint64_t>(clock::host_now_ns()); }) != CUPTI_SUCCESS) {
    state().activities.use_cuptis_clock();
  }
  CUptiResult result = cupti.ActivityRegisterCallbacks(give_buffer, take_buffer);
  if (result == CUPTI_SUCCESS) result = state().api.enable(cupti, subscriber);
  if (result != CUPTI_SUCCESS) return result;
  for (const CUpti_ActivityKind kind : activity_kinds) {
    result = cupti.ActivityEnable(kind);
    if (result == CUPTI_SUCCESS) continue;
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return result;
    const std::string detail = "CUPTI refused the activity kind " + std::to_string(kind) +
                               " with " + cupti.name_of(result) + ", so those records are missing.";
    skein_source_finding("gpu_work_unseen", 1, detail.c_str());
  }
  return CUPTI_SUCCESS;
}

// Returns why nothing can be recorded, or "".
std::string start() {
  Cupti& cupti = state().cupti;
  std::string not_found;
  std::string refusal;
  for (const std::string& path : cupti_candidates()) {
    if (std::string problem = cupti.open(path); !problem.empty()) {
      if (not_found.empty()) not_found = std::move(problem);
      continue;
    }
    CUpti_SubscriberHandle subscriber = nullptr;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it takes dlerror() to be empty
    CUptiResult result = cupti.Subscribe(&subscriber, on_call, nullptr);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
      return "Another profiler holds CUPTI, so Skein has stepped aside; run without that one.";
    }
    const bool has_subscribed = result == CUPTI_SUCCESS;
    if (has_subscribed) result = enable(subscriber);
    if (result == CUPTI_SUCCESS) return "";
    refusal = path + " answered " + cupti.name_of(result);
    if (!has_subscribed) continue;
    cupti.Unsubscribe(subscriber);
    break;
  }
  return "CUDA was not recorded: " + (refusal.empty() ? not_found : refusal) +
         ". Set SKEIN_CUPTI to the libcupti.so of a toolkit that is no newer than the driver.";
}

}  // namespace
}  // namespace skein::cuda

// NOLINTNEXTLINE(readability-identifier-naming): NVIDIA's name
extern "C" SKEIN_API int InitializeInjection() {
  using namespace skein;
  static std::once_flag once;
  capture::guarded([] {
    std::call_once(once, [] {
      if (!skein_detail_recording()) return;
      skein_source_reached(live::SourceId::cuda, live::SourceStage::loaded);
      const std::string problem = cuda::start();
      if (!problem.empty()) return capture::step_aside(live::SourceId::cuda, problem);
      std::atexit(cuda::flush_at_exit);
    });
  });
  return 1;  // CUDA is to go on, whatever became of Skein
}
