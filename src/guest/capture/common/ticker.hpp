// A source's own thread, which gathers results off the program's.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace skein::capture {

// The thread takes none of the program's signals. Throws if there is none to be had.
std::thread start_thread(const char* name, std::function<void()> work);

// It starts on the first wake().
class Ticker {
 public:
  // `tick` is called after a wake(), and again while it returns true, with a `period` of rest
  // after each call.
  Ticker(const char* name, std::chrono::microseconds period, std::function<bool()> tick);
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() { stop(); }

  // Takes no lock and makes no system call, unless the thread has gone to sleep.
  void wake() {
    if (!is_wanted_.exchange(true) && is_asleep_) rouse();
  }
  // For good. It waits for a tick that is under way, and may be repeated.
  void stop();
  // False in a forked child, which has neither the thread nor the devices.
  [[nodiscard]] bool is_in_own_process() const;

 private:
  void rouse();
  void run();

  const char* name_;
  std::chrono::microseconds period_;
  std::function<bool()> tick_;
  pid_t creator_;
  std::atomic<bool> is_wanted_ = false;
  std::atomic<bool> is_asleep_ = true;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace skein::capture
