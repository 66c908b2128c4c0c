#include "capture/cuda/tracing.hpp"

#include <pthread.h>

#include <algorithm>

#include "capture/common/guard.hpp"
#include "capture/cuda/search.hpp"

namespace skein::cuda {
namespace {

using namespace std::chrono_literals;
using Form = Subscription::Form;

constexpr int64_t tick_ns = 100'000'000;

// Plain KERNEL is no choice: it would make kernels run one at a time.
constexpr std::array work_kinds = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2,           CUPTI_ACTIVITY_KIND_MEMSET,
    CUPTI_ACTIVITY_KIND_MEMORY2,           CUPTI_ACTIVITY_KIND_MEMORY_POOL};

}  // namespace

Tracing& tracing() {
  return capture::lasting<Tracing>();
}

std::string Tracing::start() {
  const auto held = lock();
  std::string not_found;
  std::string refusals;
  const auto note_refusal = [&](const std::string& one) {
    refusals += (refusals.empty() ? "" : ", ") + one;
  };
  for (const std::string& path : cupti_candidates()) {
    if (std::string problem = cupti_.open(path); !problem.empty()) {
      if (cupti_.version != 0) note_refusal(problem);
      if (not_found.empty()) not_found = std::move(problem);
      continue;
    }
    const CUptiResult result = attach();
    if (result == CUPTI_SUCCESS) return begin();
    if (result == taken) {
      return "Another profiler holds CUPTI, so Skein has stepped aside; run without that one.";
    }
    note_refusal(path + " answered " + cupti_.name_of(result));
  }
  return "CUDA was not recorded: " + (refusals.empty() ? not_found : refusals) +
         ". Install another CUPTI that is no newer than the driver, or name one in SKEIN_CUPTI.";
}

CUptiResult Tracing::attach() {
  CUptiResult result = subscribe(Form::sole);
  if (result == taken && subscribe(Form::shared) == CUPTI_SUCCESS) {
    guest_.subscribers = 1;
    result = CUPTI_SUCCESS;
  }
  if (result == CUPTI_SUCCESS) result = receive();
  if (result != CUPTI_SUCCESS) subscription_.close();
  return result;
}

std::string Tracing::begin() {
  if (!admit_guests(cupti_)) {
    subscription_.close();
    return "CUDA was not recorded: the process may not change its own tables of symbols, without "
           "which Skein could not make way for a profiler of the program's own.";
  }
  // These records are made as the driver starts, and never again.
  (void)subscription_.enable(CUPTI_ACTIVITY_KIND_DEVICE, true);
  follow();
  // A fork in the middle of a flush would leave CUPTI locked in the child.
  pthread_atfork([] { tracing().mutex_.lock(); }, [] { tracing().mutex_.unlock(); },
                 [] { tracing().forget_parent(); });
  // The same goes for NVML. A child has no thread that reads it.
  pthread_atfork(
      [] {
        if (!tracing().is_in_child_) tracing().monitor_.hold();
      },
      [] { tracing().monitor_.release(); }, nullptr);
  ticker_.wake();
  return "";
}

CUptiResult Tracing::subscribe(Form form) {
  const CUptiResult result = subscription_.open(form, on_call);
  if (result != CUPTI_SUCCESS) return result;
  api_.learn(cupti_);
  has_calls_on_ = false;
  for (const CUpti_CallbackDomain domain : ApiCalls::domains) choose_calls(domain);
  return result;
}

CUptiResult Tracing::receive() {
  const CUptiResult result = subscription_.receive({give_buffer, take_buffer});
  has_records_ = result == CUPTI_SUCCESS;
  return result;
}

// The ticker is not waited for: it may be asleep, and finds nothing more to do.
void Tracing::finish() {
  if (!ticker_.is_in_own_process()) return;
  const auto held = lock();
  if (std::exchange(is_over_, true)) return;
  if (has_records_) flush_all();
  set_unwatched(false);
  if (sleep_ != 0) skein_source_wake(std::exchange(sleep_, 0));
}

// CUDA does not work in a child, which has a copy of its parent's records. The lock knows its
// holder by an id that the child does not have.
void Tracing::forget_parent() {
  std::construct_at(&mutex_);
  is_over_ = is_in_child_ = true;
  is_wanted_ = has_records_ = false;
  sleep_ = 0;
}

// What CUPTI calls.

void Tracing::on_call(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void* call) {
  Tracing& self = tracing();
  const bool is_api = ApiCalls::covers(domain, id);
  if (const CUpti_CallbackFunc guest = self.guest_.callback;
      guest != nullptr && (!is_api || self.guest_.wishes(domain)[id])) {
    guest(self.guest_.data, domain, id, call);
  }
  if (!is_api || self.is_in_child_) return;
  const ApiCalls::Duty duty = self.api_.note(domain, id, call, self.is_wanted_);
  if (duty != ApiCalls::Duty::none) capture::guarded([&] { self.perform(duty); });
}

void Tracing::perform(ApiCalls::Duty duty) {
  using enum ApiCalls::Duty;
  if (duty == launch || duty == manage) {
    // The devices' records must not come to wait in a buffer with unfinished work.
    if (!has_begun_ && !has_begun_.exchange(true)) flush();
    if (!has_launched_.load(std::memory_order_relaxed)) has_launched_ = true;
  }
  if (duty == wait) {
    after_wait();
  } else if (duty == destroy) {
    save_finished_work();
  } else if (duty == manage) {
    const auto held = lock();
    if (!std::exchange(has_unified_memory_, true) && has_work_on_) set_unified_memory(true);
  } else if (duty == start) {
    start_profile();
  } else if (duty == stop) {
    const auto held = lock();
    skein_source_profiler_stop();
    follow();
  }
}

// A program that crashes has often just waited for the GPU, so the work is saved at once. But on an
// H200 that takes 30 us, three times as long as a launch and its wait. So a program that waits
// often goes on, and another thread saves the work.
void Tracing::after_wait() {
  constexpr int64_t longest_flush_ns = 1'000'000;  // beyond that, the thread has lacked a processor
  const int64_t start = clock::host_now_ns();
  if (flushes_.debt(start) > 0) return late_saver_.wake();
  save_finished_work();
  flushes_.charge(start, std::min(clock::host_now_ns() - start, longest_flush_ns));
}

void Tracing::save_finished_work() {
  flush();
  activities_.stop_waiting_for_devices();
}

// The start waits for all sources that sleep, so this one must be awake before.
void Tracing::start_profile() {
  const auto held = lock();
  if (sleep_ != 0) {
    set_calls(true);
    set_work(has_records_);
    skein_source_wake(std::exchange(sleep_, 0));
  }
  skein_source_profiler_start();
  follow();
}

void Tracing::give_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  constexpr uint32_t version_of_12_9 = 27;
  *buffer = tracing().buffers_.take(tracing().cupti_.version < version_of_12_9);
  *size = *buffer != nullptr ? Buffers::size : 0;
  *most_records = 0;
}

void Tracing::take_buffer(uint8_t* buffer, size_t valid_size) {
  Tracing& self = tracing();
  if (self.is_in_child_) return;
  capture::guarded([&] { self.activities_.take({buffer, valid_size}); });
  if (buffer != nullptr) self.buffers_.give_back(buffer);
}

// On and off.

// In a pause it stays here, where it hears of the end at once.
void Tracing::tick() {
  while (true) {
    auto held = lock();
    if (is_over_) return;
    follow();
    if (has_begun_) flush();
    keep_gaps();
    const uint64_t sleep = sleep_;
    held.unlock();
    if (sleep == 0) return;
    skein_source_may_sleep(sleep, tick_ns);
  }
}

// A kill would take an open gap with it.
void Tracing::keep_gaps() {
  skein_source_note_stop();
  if (!unwatched_since_) return;
  const int64_t now = clock::host_now_ns();
  skein_source_gpu_unwatched(*std::exchange(unwatched_since_, now), now);
}

void Tracing::follow() {
  if (is_over_) return;
  const bool is_guest_done =
      !guest_.is_at_work() && clock::host_now_ns() - guest_.last_call_ns >= tick_ns;
  if (!has_records_ && is_guest_done) take_records_back();

  if (sleep_ == 0) sleep_ = skein_source_fall_asleep();
  const bool wakes = sleep_ != 0 && !skein_source_may_sleep(sleep_, 0);
  is_wanted_ = (sleep_ == 0 || wakes) && !skein_source_is_stopped();
  // A call that is under way still needs to be told of its end.
  if (is_wanted_ || !api_.has_open_calls()) set_calls(is_wanted_);
  set_work(is_wanted_ && has_records_);
  if (wakes) skein_source_wake(std::exchange(sleep_, 0));

  set_unwatched(is_wanted_ && !has_records_);
  if (unwatched_since_ && !std::exchange(has_told_why_, true)) {
    skein_source_finding(
        "gpu_left_to_profiler", 1,
        "The program ran a profiler of its own, such as torch.profiler, and CUPTI "
        "cannot serve both. That one has the GPU work of those stretches, and here "
        "their time is unknown; turn it off for a whole trace.");
  }
}

bool Tracing::wants_call(CUpti_CallbackDomain domain, CUpti_CallbackId id) const {
  return api_.is_wanted(domain, id, has_calls_on_);
}

CUptiResult Tracing::choose_calls(CUpti_CallbackDomain domain) {
  CUpti_SubscriberHandle handle = subscription_.handle();
  const Guest::Wishes& wishes = guest_.wishes(domain);
  // No call that one of them wants may be off, even for a moment.
  const bool is_domain_on =
      has_calls_on_ || std::ranges::any_of(wishes, [](const auto& wish) { return wish.load(); });
  const CUptiResult result = cupti_.EnableDomain(is_domain_on ? 1 : 0, handle, domain);
  for (CUpti_CallbackId id = 1; id < wishes.size(); ++id) {
    const bool is_on = wishes[id] || wants_call(domain, id);
    if (is_on != is_domain_on && api_.exists(domain, id)) {
      cupti_.EnableCallback(is_on ? 1 : 0, handle, domain, id);
    }
  }
  return result;
}

void Tracing::set_calls(bool is_on) {
  if (subscription_.form() == Form::none || std::exchange(has_calls_on_, is_on) == is_on) return;
  for (const CUpti_CallbackDomain domain : ApiCalls::domains) choose_calls(domain);
}

void Tracing::set_work(bool is_on) {
  if (std::exchange(has_work_on_, is_on) == is_on) return;
  for (const CUpti_ActivityKind kind : work_kinds) {
    const CUptiResult result = subscription_.enable(kind, is_on);
    if (result == CUPTI_SUCCESS || !is_on) continue;
    const std::string detail = "CUPTI refused the activity kind " + std::to_string(kind) +
                               " with " + cupti_.name_of(result) +
                               ", so those records are missing.";
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      capture::step_aside(live::SourceId::cuda, detail);
    } else {
      skein_source_finding("gpu_work_unseen", 1, detail.c_str());
    }
  }
  if (has_unified_memory_) set_unified_memory(is_on);
}

// The driver then has a thread that follows each fault, so this waits until a program has the need.
void Tracing::set_unified_memory(bool is_on) {
  constexpr auto each = [](CUpti_ActivityUnifiedMemoryCounterKind kind) {
    return CUpti_ActivityUnifiedMemoryCounterConfig{
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kind, 0, 1};
  };
  std::array counters = {each(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD),
                         each(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH),
                         each(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD),
                         each(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT)};
  CUptiResult result = CUPTI_SUCCESS;
  if (is_on)
    result = cupti_.ActivityConfigureUnifiedMemoryCounter(counters.data(), counters.size());
  if (result == CUPTI_SUCCESS)
    result = subscription_.enable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, is_on);
  if (result == CUPTI_SUCCESS || !is_on) return;
  const std::string detail = "CUPTI refused to follow unified memory, with " +
                             cupti_.name_of(result) + ", so its faults and copies are missing.";
  skein_source_finding("gpu_work_unseen", 1, detail.c_str());
}

void Tracing::flush() {
  activities_.add_held_kernels(Activities::Release::those_known);
  if (!has_records_ || (!has_launched_.exchange(false) && buffers_.are_all_back())) return;
  cupti_.ActivityFlushAll(0);
  activities_.add_waits(streams_.take_waits());
  skein_source_finding("dropped_gpu_ops", subscription_.dropped(),
                       "CUPTI had no room for some records, so CUDA operations are missing.");
}

// An ordinary flush withholds any buffer that has an unfinished record.
void Tracing::flush_all() {
  has_launched_ = true;
  flush();
  if (!buffers_.are_all_back()) cupti_.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  activities_.stop_waiting_for_devices();
  activities_.add_held_kernels(Activities::Release::all);
}

// Guests.

// Waiting for work in flight would change what the guest measures, so that work joins the gap.
void Tracing::give_up_records() {
  if (!has_records_) return;
  set_work(false);
  (void)subscription_.enable(CUPTI_ACTIVITY_KIND_DEVICE, false);
  const int64_t now = clock::host_now_ns();
  const uint64_t untimed = activities_.untimed();
  flush_all();
  has_records_ = false;
  if (is_wanted_)
    unwatched_since_ = activities_.untimed() == untimed ? now : activities_.latest_end();
  if (subscription_.form() == Form::sole) hand_records_to(guest_, cupti_);
}

void Tracing::take_records_back() {
  if (subscription_.form() == Form::none) {
    if (guest_.subscribers > 0) return;
    if (subscribe(Form::sole) != CUPTI_SUCCESS && subscribe(Form::shared) != CUPTI_SUCCESS) return;
  }
  receive();
}

void Tracing::set_unwatched(bool is_unwatched) {
  if (is_unwatched == unwatched_since_.has_value()) return;
  const int64_t now = clock::host_now_ns();
  if (unwatched_since_) skein_source_gpu_unwatched(*unwatched_since_, now);
  unwatched_since_ = is_unwatched ? std::optional(now) : std::nullopt;
  has_told_why_ = false;
}

void Tracing::lend() {
  return_to_first_interface();
  guest_.last_call_ns = clock::host_now_ns();
  if (subscription_.form() == Form::sole) give_up_records();
}

bool Tracing::has_replaced_clock() const {
  return has_records_ && subscription_.is_on_skeins_clock();
}

void Tracing::withdraw() {
  guest_.last_call_ns = clock::host_now_ns();
  give_up_records();
  is_wanted_ = false;
  for (int i = 0; i < 1000 && api_.has_open_calls(); ++i) std::this_thread::sleep_for(1ms);
  subscription_.close();
}

bool Tracing::reset_cupti() {
  return guest_.subscribers == 0 && !guest_.is_at_work() && cupti_.Finalize() == CUPTI_SUCCESS;
}

void Tracing::join_others() {
  if (subscription_.form() == Form::none && subscribe(Form::shared) == CUPTI_SUCCESS) receive();
}

void Tracing::return_to_first_interface() {
  if (subscription_.form() != Form::shared || guest_.subscribers > 0) return;
  withdraw();
  if (subscribe(Form::sole) == taken && reset_cupti()) subscribe(Form::sole);
  if (subscription_.form() == Form::sole) hand_records_to(guest_, cupti_);
}

}  // namespace skein::cuda
