// When --delay, --duration and --period let a session record.
#pragma once

#include <limits>

#include "collector/options.hpp"

namespace skein::collector {

struct Phase {
  bool records;
  Nanos until;  // since the schedule began
};

constexpr Phase phase_at(Nanos elapsed, Nanos delay, Nanos duration, Nanos period) {
  constexpr Nanos forever = std::numeric_limits<Nanos>::max();
  if (elapsed < delay) return {false, delay};
  if (duration == 0) return {true, forever};
  const Nanos opened = period == 0 ? delay : elapsed - (elapsed - delay) % period;
  if (elapsed < opened + duration) return {true, opened + duration};
  return {false, period == 0 ? forever : opened + period};
}

}  // namespace skein::collector
