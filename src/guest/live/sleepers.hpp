// Sources that turn a vendor's tracing off for a pause. Whoever ends the pause wakes them first and
// waits for them, so that the first work after it is recorded.
#pragma once

#include <atomic>
#include <cstdint>

#include "live/bell.hpp"
#include "live/clock.hpp"
#include "live/gate.hpp"

namespace skein::live {

// A sleeper counts itself and then looks for a waker, and a waker does the reverse, so at least one
// of them sees the other.
class Sleepers {
 public:
  // Returns the round, for the other calls.
  uint32_t join() { return round_of(word_++); }

  void leave(uint32_t round) {
    uint64_t word = word_;
    while (round_of(word) == round && !word_.compare_exchange_weak(word, word - 1)) {
    }
    bell_.ring();
  }

  // Whether the sleeper is still counted, and nothing calls for it. Waits that long for a change.
  [[nodiscard]] bool may_sleep(uint32_t round, const Gate& gate, int64_t timeout_ns) const {
    const auto is_quiet = [&] {
      return round_of(word_) == round && monotonic_ns() >= waking_until_ns_ && gate.paused_since();
    };
    const uint32_t rings = bell_.rings();
    if (!is_quiet()) return false;
    if (timeout_ns > 0) bell_.wait(rings, timeout_ns);
    return is_quiet();
  }

  // Lifts that hold, and returns the pause if this ended it. Safe in a signal handler.
  std::optional<Pause> wake_and_lift(Gate& gate, Gate::Hold reason) {
    if (!gate.is_held_only_by(reason)) return gate.lift(reason, monotonic_ns());
    // A time and not a flag, since the waker may be killed.
    const int64_t deadline = monotonic_ns() + patience_ns;
    waking_until_ns_ = deadline + patience_ns;
    bell_.ring();
    while (true) {
      const uint32_t rings = bell_.rings();
      uint64_t word = word_;
      const int64_t left = deadline - monotonic_ns();
      if (static_cast<uint32_t>(word) == 0) break;
      if (left > 0) {
        bell_.wait(rings, left);
      } else {
        // They are dead, stopped or slow, and a new round forgets them.
        word_.compare_exchange_strong(word, uint64_t{round_of(word) + 1} << 32);
      }
    }
    const std::optional<Pause> pause = gate.lift(reason, monotonic_ns());
    waking_until_ns_ = 0;
    return pause;
  }

 private:
  static constexpr int64_t patience_ns = 250'000'000;

  static uint32_t round_of(uint64_t word) { return static_cast<uint32_t>(word >> 32); }

  std::atomic<uint64_t> word_;  // the round, above the count of its sleepers
  std::atomic<int64_t> waking_until_ns_;
  Bell bell_;
};

}  // namespace skein::live
