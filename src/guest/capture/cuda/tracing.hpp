// Decides what CUPTI does for Skein at each moment. It reports calls and work unless the recording
// is paused or the process has stopped it, and no work while the program's own profiler runs.
#pragma once

#include <mutex>
#include <optional>

#include "capture/common/ticker.hpp"
#include "capture/cuda/activities.hpp"
#include "capture/cuda/api_calls.hpp"
#include "capture/cuda/buffers.hpp"
#include "capture/cuda/guest.hpp"
#include "capture/cuda/subscription.hpp"
#include "live/allowance.hpp"

namespace skein::cuda {

class Tracing {
 public:
  // Returns why nothing can be recorded, or "".
  std::string start();
  // As the process ends.
  void finish();

  [[nodiscard]] const Cupti& cupti() const { return cupti_; }
  [[nodiscard]] const Subscription& subscription() const { return subscription_; }
  Guest& guest() { return guest_; }
  Streams& streams() { return streams_; }

  // All that follows needs this. CUPTI's callbacks do without, but for those that start or stop.
  std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

  // Turns on and off what the state of things calls for.
  void follow();
  [[nodiscard]] bool wants_call(CUpti_CallbackDomain domain, CUpti_CallbackId id) const;
  // Enables those that Skein or the guest wants.
  CUptiResult choose_calls(CUpti_CallbackDomain domain);

  // Gives the first interface's records to the guest. They come back once it is done and quiet.
  void lend();
  [[nodiscard]] bool has_replaced_clock() const;
  // Ends the subscription too.
  void withdraw();
  // For a change of interface that CUPTI has refused. False if a guest would suffer.
  bool reset_cupti();
  void join_others();
  void return_to_first_interface();

 private:
  static void on_call(void* data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void* call);
  static void give_buffer(uint8_t** buffer, size_t* size, size_t* most_records);
  static void take_buffer(uint8_t* buffer, size_t valid_size);

  CUptiResult attach();
  std::string begin();
  CUptiResult subscribe(Subscription::Form form);
  CUptiResult receive();
  void perform(ApiCalls::Duty duty);
  void after_wait();
  void save_finished_work();
  void start_profile();
  void forget_parent();
  void tick();
  void keep_gaps();

  void set_calls(bool is_on);
  void set_work(bool is_on);
  void set_unified_memory(bool is_on);
  void flush();
  // Also what is unfinished.
  void flush_all();
  void give_up_records();
  void take_records_back();
  void set_unwatched(bool is_unwatched);

  Cupti cupti_;
  Subscription subscription_{cupti_};
  std::atomic<bool> is_wanted_ = false;
  Streams streams_{cupti_};
  Origins origins_{cupti_};
  ApiCalls api_{streams_, origins_};
  Buffers buffers_;
  Monitor monitor_{is_wanted_};
  Activities activities_{subscription_, {api_.calls(), origins_, streams_, monitor_}};
  Guest guest_;
  std::atomic<bool> has_records_ = false;   // Skein is their receiver
  std::atomic<bool> has_launched_ = false;  // since the last flush
  std::atomic<bool> has_begun_ = false;     // CUDA is past its own start
  bool is_in_child_ = false;                // set before a child has a second thread
  live::Allowance flushes_;                 // on the program's threads, after their waits

  std::recursive_mutex mutex_;
  bool has_calls_on_ = false;
  bool has_work_on_ = false;
  bool is_over_ = false;
  bool has_unified_memory_ = false;
  uint64_t sleep_ = 0;  // the ticket, during a pause
  std::optional<int64_t> unwatched_since_;
  bool has_told_why_ = false;

  // CUPTI's own periodic flush gives only full buffers, which a kill would take with it.
  capture::Ticker ticker_{"skein-cuda", std::chrono::milliseconds(100), [this] {
                            tick();
                            return true;
                          }};
  capture::Ticker late_saver_{"skein-cuda", std::chrono::milliseconds(10), [this] {
                                const auto held = lock();
                                if (!is_over_) save_finished_work();
                                return false;
                              }};
};

Tracing& tracing();

}  // namespace skein::cuda
