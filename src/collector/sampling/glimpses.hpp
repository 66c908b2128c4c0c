// Without perf events, a look at a running thread can still read its Python frames. Such glimpses
// become samples once the kernel has told how long the thread ran.
#pragma once

#include <utility>

#include "collector/sampling/harvest.hpp"

namespace skein::collector {

class Glimpses {
 public:
  // `interval` is the time since the look before.
  void add(Nanos time, Nanos interval, std::vector<live::CodeAddress> frames) {
    waiting_.push_back({time, interval, std::move(frames)});
    weight_ += interval;
  }

  // A few are no fair share of the time.
  [[nodiscard]] bool are_enough() const { return waiting_.size() >= 16; }

  // Divides the running time among them, by their intervals. Returns how much they have taken.
  Nanos give_out(const Task& task, Nanos running, Harvest& harvest) {
    // Any more was spent in bursts that no look has caught.
    const double scale =
        std::min(static_cast<double>(running) / static_cast<double>(weight_ + 1), 2.0);
    Nanos taken = 0;
    for (const auto& [time, interval, frames] : std::exchange(waiting_, {})) {
      const auto period = static_cast<Nanos>(scale * static_cast<double>(interval));
      if (frames.empty() || period <= 0 || !harvest.has_room()) continue;
      harvest.frames.insert(harvest.frames.end(), frames.begin(), frames.end());
      harvest.samples.push_back({task, time, period, 1, frames.size()});
      taken += period;
    }
    weight_ = 0;
    return taken;
  }

  [[nodiscard]] bool are_none() const { return waiting_.empty(); }

 private:
  struct Glimpse {
    Nanos time;
    Nanos interval;
    std::vector<live::CodeAddress> frames;  // none if it ran no Python
  };

  std::vector<Glimpse> waiting_;
  Nanos weight_ = 0;
};

}  // namespace skein::collector
