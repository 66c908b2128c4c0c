// A few slow steps that stand for all of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "model/entities.hpp"

namespace skein::questions {

inline Nanos times(Nanos time, double weight) {
  return std::llround(std::min(static_cast<double>(time) * weight, double{time_limit}));
}

// This is priority sampling: a step's chance to be kept grows with its overrun, and its `weight` is
// the number of steps that it stands for. So neither one long hitch nor many short ones are missed.
template <class Step>
class OverrunSample {
 public:
  void add(const Step& step, Nanos overrun) {
    // Multiples of the golden ratio spread more evenly than random numbers do, and are repeatable.
    luck_ = std::fmod(luck_ + std::numbers::phi, 1.0);
    const auto size = static_cast<double>(overrun);
    const Entry entry = {step, size, size / (1 - luck_)};
    kept_.insert(std::ranges::upper_bound(kept_, entry.priority, std::greater(), &Entry::priority),
                 entry);
    if (kept_.size() <= most) return;
    threshold_ = std::max(threshold_, kept_.back().priority);
    kept_.pop_back();
  }

  [[nodiscard]] std::vector<Step> steps() const {
    std::vector<Step> steps;
    for (const Entry& entry : kept_)
      steps.emplace_back(entry.step).weight = std::max(1.0, threshold_ / entry.overrun);
    return steps;
  }

 private:
  static constexpr size_t most = 50;

  struct Entry {
    Step step;
    double overrun;
    double priority;
  };

  std::vector<Entry> kept_;  // the highest priority first
  double threshold_ = 0;     // the highest that was not kept
  double luck_ = 0;
};

}  // namespace skein::questions
