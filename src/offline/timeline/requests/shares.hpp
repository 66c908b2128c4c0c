// The two divisions of GPU time. Both are in whole nanoseconds, and neither gains or loses one.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "model/requests.hpp"

namespace skein::timeline {

// Sums saturate, since the devices of a nonsensical trace can be busy for centuries.
inline void add_saturating(Nanos& sum, Nanos more) {
  sum = std::min(sum + more, time_limit - 1);
}

// Sets that share of each member by the method of largest remainders; of equal ones the first goes
// first. If no member has any weight, all count alike.
void apportion(Nanos total, std::span<BatchMember> members,
               Nanos BatchMember::*share = &BatchMember::gpu);

// A GPU operation, as far as charging needs it.
struct Work {
  uint64_t place;  // among all operations, in order of start
  EventId id;
  Nanos start;
  Nanos end;
  Key launch_thread;  // 0 if its launch is unknown
  Nanos launch_start;
  EventId launch_id;
  Nanos charged = 0;
  EventId batch_id = 0;
};

// Splits each busy instant of a device equally among the operations that are running.
class BusyTime {
 public:
  explicit BusyTime(std::function<void(const Work&)> on_charged)
      : on_charged_(std::move(on_charged)) {}

  // In order of start.
  void add(Key device, const Work& work);
  void finish();

 private:
  struct Use {
    std::vector<Work> running;  // in order of start
    Nanos now = 0;
  };

  void advance(Use& use, Nanos until);

  std::function<void(const Work&)> on_charged_;
  std::map<Key, Use> devices_;
};

}  // namespace skein::timeline
