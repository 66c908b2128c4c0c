// Whether a session is recording, and if not, why and since when.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

namespace skein::live {

struct Pause {
  int64_t start_ns;
  int64_t end_ns;
};

class Gate {
 public:
  enum Hold : uint64_t { by_user = 1, by_schedule = 2, closed = 4 };

  [[nodiscard]] bool is_open() const { return word_.load(std::memory_order_relaxed) == 0; }
  [[nodiscard]] bool is_closed() const { return (word_ & closed) != 0; }
  [[nodiscard]] bool is_held_by(Hold reason) const { return (word_ & reason) != 0; }
  [[nodiscard]] bool is_held_only_by(Hold reason) const {
    return word_ % (1 << hold_bits) == reason;
  }

  // Of a gate that was held from the start: whether the user has yet to lift that.
  [[nodiscard]] bool awaits_first_resume() const {
    return (word_ & by_user) != 0 && last_opened_ns_ == 0;
  }

  [[nodiscard]] std::optional<int64_t> paused_since() const {
    const uint64_t word = word_;
    if ((word & (by_user | by_schedule)) == 0) return std::nullopt;
    return word >> hold_bits;
  }

  // The end of the last pause, unless it is shut again.
  [[nodiscard]] std::optional<int64_t> open_since() const {
    const int64_t opened = last_opened_ns_;
    return is_open() && opened != 0 ? std::optional(opened) : std::nullopt;
  }

  // It remembers one pause before the present: enough for GPU work that is reported late.
  [[nodiscard]] bool was_paused_at(int64_t time_ns) const {
    const std::optional<int64_t> since = paused_since();
    return (since && time_ns >= *since) || (time_ns < last_opened_ns_ && time_ns >= last_shut_ns_);
  }

  void hold(Hold reason, int64_t now_ns) {
    uint64_t word = word_;
    while (!word_.compare_exchange_weak(
        word, (word == 0 ? static_cast<uint64_t>(now_ns) << hold_bits : word) | reason)) {
    }
  }

  // If this opens the gate, returns the pause, which the caller is to record.
  std::optional<Pause> lift(Hold reason, int64_t now_ns) {
    uint64_t word = word_;
    while ((word & reason) != 0) {
      const bool is_last = word % (1 << hold_bits) == reason;
      if (!word_.compare_exchange_weak(word, is_last ? 0 : word & ~reason)) continue;
      if (!is_last) break;
      last_shut_ns_ = static_cast<int64_t>(word >> hold_bits);
      last_opened_ns_ = now_ns;
      return Pause{static_cast<int64_t>(word >> hold_bits), now_ns};
    }
    return std::nullopt;
  }

 private:
  static constexpr int hold_bits = 3;

  std::atomic<uint64_t> word_;  // zero while it is open
  std::atomic<int64_t> last_shut_ns_;
  std::atomic<int64_t> last_opened_ns_;
};

}  // namespace skein::live
