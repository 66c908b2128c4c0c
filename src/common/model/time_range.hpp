#pragma once

#include <algorithm>
#include <limits>

#include "model/entities.hpp"

namespace skein {

// Both ends belong to it. The default is empty.
struct TimeRange {
  Nanos start = std::numeric_limits<Nanos>::max();
  Nanos end = std::numeric_limits<Nanos>::min();

  [[nodiscard]] bool empty() const { return end < start; }
  [[nodiscard]] bool touches(TimeRange other) const {
    return std::max(start, other.start) <= std::min(end, other.end);
  }

  void include(TimeRange other) {
    start = std::min(start, other.start);
    end = std::max(end, other.end);
  }
  void include(Nanos time) { include({time, time}); }
};

}  // namespace skein
