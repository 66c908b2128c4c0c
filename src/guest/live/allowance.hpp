// Holds the time that all threads spend on one chore to a two-hundredth of the time that passes.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace skein::live {

// Times are nanoseconds of CLOCK_MONOTONIC. Threads that charge at once may lose a charge.
class Allowance {
 public:
  // How far the chore has overspent. It is negative until a burst has used up 5 ms.
  [[nodiscard]] int64_t debt(int64_t now) const {
    return (paid_off_at_.load(std::memory_order_relaxed) - now) / time_per_cost - free_debt_ns;
  }

  void charge(int64_t start, int64_t cost) {
    const int64_t from = std::max(paid_off_at_.load(std::memory_order_relaxed), start);
    paid_off_at_.store(from + cost * time_per_cost, std::memory_order_relaxed);
  }

 private:
  static constexpr int64_t time_per_cost = 200;
  static constexpr int64_t free_debt_ns = 5'000'000;

  std::atomic<int64_t> paid_off_at_ = 0;
};

}  // namespace skein::live
