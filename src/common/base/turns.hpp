// Lets threads do one part of their jobs one at a time, in the order of the jobs' numbers.
#pragma once

#include <condition_variable>
#include <mutex>

namespace skein {

class Turns {
 public:
  // Numbers count from zero. False if that turn will never come.
  [[nodiscard]] bool await(size_t turn) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ == turn || is_abandoned_; });
    return !is_abandoned_;
  }

  void pass_on() {
    change([&] { ++turn_; });
  }
  void abandon() {
    change([&] { is_abandoned_ = true; });
  }

 private:
  void change(auto&& apply) {
    std::unique_lock lock(mutex_);
    apply();
    lock.unlock();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t turn_ = 0;
  bool is_abandoned_ = false;
};

}  // namespace skein
