// Chooses a session's ticks, and keeps track of how they relate to CLOCK_MONOTONIC.
#pragma once

#include "live/layout.hpp"
#include "store/live/tick_map.hpp"

namespace skein::collector {

class SessionClock {
 public:
  explicit SessionClock(bool force_system_clock);

  [[nodiscard]] live::TickSource source() const { return source_; }

  // Reads both clocks, and returns the map for the time since the previous call.
  store::TickMap advance();
  [[nodiscard]] Nanos now() const { return latest_.ns; }

  // Leaves in the header what a reader needs if the collector dies.
  void publish(live::Header& header) const;

 private:
  struct Point {
    uint64_t ticks;
    Nanos ns;
  };

  [[nodiscard]] Point read_both() const;
  static double rate(Point from, Point to);

  live::TickSource source_;
  Point first_;
  Point latest_;
};

}  // namespace skein::collector
