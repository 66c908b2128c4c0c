// A short queue from one thread to another. Its length is a counter, and its waits are zones.
#pragma once

#include <skein/skein.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>

namespace example {

template <class Item>
class Channel {
 public:
  explicit Channel(const char* name) : name_(name) {}

  void send(Item item) {
    std::unique_lock lock(mutex_);
    if (items_.size() == capacity) {
      SKEIN_ZONE_IN("wait", "wait for room", skein::arg("channel", name_));
      changed_.wait(lock, [&] { return items_.size() < capacity; });
    }
    items_.push_back(std::move(item));
    announce();
  }

  Item receive() {
    std::unique_lock lock(mutex_);
    if (items_.empty()) {
      SKEIN_ZONE_IN("wait", "wait for a frame", skein::arg("channel", name_));
      changed_.wait(lock, [&] { return !items_.empty(); });
    }
    Item item = std::move(items_.front());
    items_.pop_front();
    announce();
    return item;
  }

 private:
  static constexpr size_t capacity = 4;

  void announce() {
    SKEIN_COUNTER_DYNAMIC(name_, items_.size());
    changed_.notify_one();
  }

  const char* name_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
};

}  // namespace example
