// The program's own profiler, such as torch.profiler, which expects to have CUPTI to itself.
#pragma once

#include <array>
#include <atomic>
#include <set>
#include <utility>

#include "capture/cuda/api_calls.hpp"

namespace skein::cuda {

// What it has asked of CUPTI. The members that are not atomic belong to the holder of Tracing's
// lock.
struct Guest {
  using Wishes = std::array<std::atomic<bool>, ApiCalls::most_functions>;

  // CUPTI's first interface has one subscriber, so the guest gets Skein's handle, and its callbacks
  // from Skein.
  bool shares_handle = false;
  std::atomic<CUpti_CallbackFunc> callback = nullptr;
  std::atomic<void*> data = nullptr;
  std::array<Wishes, ApiCalls::domains.size()> calls{};
  // Those with handles of their own.
  int subscribers = 0;

  // Records have one receiver and one clock, which are the guest's for as long as it is at work.
  std::atomic<CUpti_BuffersCallbackRequestFunc> give = nullptr;
  std::atomic<CUpti_BuffersCallbackCompleteFunc> take = nullptr;
  CUpti_TimestampCallbackFunc clock = nullptr;
  std::set<std::pair<CUcontext, CUpti_ActivityKind>> kinds;
  std::atomic<int> buffers = 0;  // that it has given and not got back
  bool is_counting = false;
  int64_t last_call_ns = 0;

  Wishes& wishes(CUpti_CallbackDomain domain) { return calls[ApiCalls::place_of(domain)]; }

  [[nodiscard]] bool is_at_work() const { return !kinds.empty() || buffers > 0 || is_counting; }
};

// Has the guest's calls of CUPTI come to Tracing. False if that cannot be done.
bool admit_guests(const Cupti& cupti);
// Makes the guest's clock and buffers CUPTI's.
void hand_records_to(const Guest& guest, const Cupti& cupti);

}  // namespace skein::cuda
