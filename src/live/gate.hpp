// Whether a session is recording, and if not, why and since when. One word, zero while it is.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

namespace skein::live {

class Gate {
 public:
  enum Hold : uint64_t { by_user = 1, by_schedule = 2, closed = 4 };

  [[nodiscard]] bool is_open() const { return word_.load(std::memory_order_relaxed) == 0; }
  [[nodiscard]] bool is_closed() const { return (word_ & closed) != 0; }

  [[nodiscard]] std::optional<int64_t> paused_since() const {
    const uint64_t word = word_;
    if ((word & (by_user | by_schedule)) == 0) return std::nullopt;
    return word >> hold_bits;
  }

  void hold(Hold reason, int64_t now_ns) {
    uint64_t word = word_;
    while (!word_.compare_exchange_weak(
        word, (word == 0 ? static_cast<uint64_t>(now_ns) << hold_bits : word) | reason)) {
    }
  }

  // If this opens the gate, returns when it was shut: the caller is to record that pause.
  std::optional<int64_t> lift(Hold reason) {
    uint64_t word = word_;
    while ((word & reason) != 0) {
      const bool is_last = word % (1 << hold_bits) == reason;
      if (!word_.compare_exchange_weak(word, is_last ? 0 : word & ~reason)) continue;
      if (is_last) return word >> hold_bits;
      break;
    }
    return std::nullopt;
  }

 private:
  static constexpr int hold_bits = 3;

  std::atomic<uint64_t> word_;
};

}  // namespace skein::live
