// A bounded queue between threads.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

class Channel {
 public:
  static constexpr int end = -1;

  void send(int item) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return items_.size() < 8; });
    items_.push_back(item);
    changed_.notify_all();
  }

  int receive() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !items_.empty(); });
    const int item = items_.front();
    items_.pop_front();
    changed_.notify_all();
    return item;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<int> items_;
};
