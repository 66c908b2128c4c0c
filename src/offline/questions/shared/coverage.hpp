// Counts time once, however many events of one name cover it.
#pragma once

#include <algorithm>

#include "model/events.hpp"

namespace skein::questions {

// For events that come in order of start.
class Coverage {
 public:
  // Returns how much of that span, at its end, no earlier one has covered.
  Nanos add(Nanos start, Nanos end) {
    const Nanos fresh = std::max<Nanos>(end - std::max(start, until_), 0);
    until_ = std::max(until_, end);
    return fresh;
  }

  // The same for a zone, and so all or nothing. Each run restates the zones around its own, so
  // nothing need be remembered from one to the next. `run` is any number that tells them apart.
  Nanos add(const Zone& zone, uint64_t run) {
    if (run_ == run && zone.start < until_) [[unlikely]]
      return add(zone.start, zone.end());
    run_ = run;
    until_ = zone.end();
    return zone.duration;
  }

  static auto members(auto& self) { return std::tie(self.run_, self.until_); }

 private:
  uint64_t run_ = 0;
  Nanos until_ = -time_limit;
};

}  // namespace skein::questions
