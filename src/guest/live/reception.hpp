// Where a process that joins makes itself known to the collector.
//
// Only a parent is told how its child ended. The collector can find out too, but only through a
// handle that it has opened beforehand, and a worker may crash microseconds after its fork.
#pragma once

#include "live/bell.hpp"
#include "live/clock.hpp"

namespace skein::live {

class Reception {
 public:
  struct Newcomer {
    int32_t pid = 0;      // 0 if there is none
    uint32_t number = 0;  // as in ThreadSlot::process
  };

  // Waits, for `patience_ns` at most, until the collector has its handles.
  void announce(Newcomer own, int64_t patience_ns) {
    const int64_t deadline = monotonic_ns() + patience_ns;
    const uint64_t word = uint64_t{own.number} << 32 | static_cast<uint32_t>(own.pid);
    for (bool has_turn = false; is_staffed_;) {
      const uint32_t rings = served_.rings();
      if (has_turn && waiting_ != word) return;
      if (uint64_t none = 0; !has_turn && waiting_.compare_exchange_strong(none, word)) {
        has_turn = true;
        arrived_.ring();
      }
      const int64_t left = deadline - monotonic_ns();
      if (left <= 0) return;
      served_.wait(rings, left);
    }
  }

  // The rest is for the collector.
  void open() { is_staffed_ = true; }
  void close() {
    is_staffed_ = false;
    arrived_.ring();
    served_.ring();
  }

  Newcomer await(int64_t timeout_ns) {
    const uint32_t rings = arrived_.rings();
    if (waiting_ == 0 && is_staffed_) arrived_.wait(rings, timeout_ns);
    const uint64_t word = waiting_;
    return {static_cast<int32_t>(word), static_cast<uint32_t>(word >> 32)};
  }

  void let_pass() {
    waiting_ = 0;
    served_.ring();
  }

 private:
  std::atomic<bool> is_staffed_;
  std::atomic<uint64_t> waiting_;
  Bell arrived_;
  Bell served_;
};

}  // namespace skein::live
