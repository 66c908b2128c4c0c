#include "capture/common/ticker.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "capture/common/guard.hpp"

namespace skein::capture {

std::thread start_thread(const char* name, std::function<void()> work) {
  // A thread inherits its creator's mask.
  struct Masked {
    sigset_t previous{};
    Masked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &previous);
    }
    ~Masked() { pthread_sigmask(SIG_SETMASK, &previous, nullptr); }
  } const masked;
  std::thread thread(std::move(work));
  pthread_setname_np(thread.native_handle(), name);
  return thread;
}

Ticker::Ticker(const char* name, std::chrono::microseconds period, std::function<bool()> tick)
    : name_(name), period_(period), tick_(std::move(tick)), creator_(getpid()) {}

bool Ticker::is_in_own_process() const {
  return getpid() == creator_;
}

void Ticker::rouse() {
  if (!is_in_own_process()) return;
  const std::scoped_lock lock(mutex_);
  if (is_stopping_) return;
  if (thread_.joinable()) return changed_.notify_one();
  guarded([&] { thread_ = start_thread(name_, [this] { run(); }); });
}

void Ticker::stop() {
  if (!is_in_own_process()) {
    if (thread_.joinable()) thread_.detach();
    return;
  }
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  std::thread thread = std::move(thread_);
  lock.unlock();
  changed_.notify_one();
  if (thread.joinable()) thread.join();
}

// It says that it is asleep before it looks whether it is wanted, and wake() does the reverse, so
// at least one of them sees the other.
void Ticker::run() {
  std::unique_lock lock(mutex_);
  bool has_more = false;
  while (true) {
    if (!has_more) {
      is_asleep_ = true;
      changed_.wait(lock, [&] { return is_stopping_ || is_wanted_; });
      is_asleep_ = false;
    }
    if (is_stopping_) return;
    is_wanted_ = false;
    lock.unlock();
    has_more = true;
    guarded([&] { has_more = tick_(); });
    lock.lock();
    changed_.wait_for(lock, period_, [&] { return is_stopping_; });
  }
}

}  // namespace skein::capture
