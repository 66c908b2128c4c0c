// Turns a session's ticks into CLOCK_MONOTONIC nanoseconds.
#pragma once

#include <algorithm>
#include <cstdint>

#include "live/layout.hpp"
#include "model/entities.hpp"

namespace skein::store {

// Two lines that meet at a point where both clocks were read. The collector reads them again after
// each look at the buffers, so what it maps lies between two such points: nothing is extrapolated,
// the map is continuous, and it follows the adjustments of the system's clock.
class TickMap {
 public:
  __extension__ using Wide = __int128;

  // In fixed point, which costs the collector a third of what doubles do.
  struct Line {
    uint64_t ticks;
    Nanos ns;
    int64_t rate;

    [[nodiscard]] Nanos to_ns(uint64_t other_ticks) const {
      const auto elapsed = static_cast<int64_t>(other_ticks - ticks);
      return static_cast<Nanos>(ns + (Wide{elapsed} * rate >> fraction_bits));
    }

    // Whether those ticks, and the 2^32 after them, are within a few hours of the line's.
    [[nodiscard]] bool is_near(uint64_t other_ticks) const {
      constexpr uint64_t reach = uint64_t{1} << (fraction_bits - 2);
      return other_ticks - ticks + reach < 2 * reach;
    }
    // For such ticks, to_ns() less `ns`. A shift before the product is quicker than one after.
    [[nodiscard]] Nanos ns_until_near(uint64_t other_ticks) const {
      const auto elapsed = static_cast<int64_t>((other_ticks - ticks) << (64 - fraction_bits));
      return static_cast<Nanos>(Wide{elapsed} * rate >> 64);
    }
  };

  TickMap() = default;
  // `ns_per_tick_before` is for a record that was long on its way.
  TickMap(const live::Calibration& since, double ns_per_tick_before)
      : after_{since.ticks, since.ns, fixed(since.ns_per_tick)},
        before_{since.ticks, since.ns, fixed(ns_per_tick_before)} {}

  [[nodiscard]] Nanos to_ns(uint64_t ticks) const {
    // Only overwritten buffers reach the limit.
    return std::clamp<Nanos>((is_after(ticks) ? after_ : before_).to_ns(ticks), 0, Nanos{1} << 61);
  }

  // The line that holds from these ticks on, if one does.
  [[nodiscard]] const Line* line_from(uint64_t ticks) const {
    const bool holds =
        (is_after(ticks) || after_.rate == before_.rate) && after_.to_ns(ticks) == to_ns(ticks);
    return holds ? &after_ : nullptr;
  }

 private:
  static constexpr int fraction_bits = 48;

  static int64_t fixed(double ns_per_tick) {
    constexpr double slowest = 1000;
    const bool is_sane = ns_per_tick > 0 && ns_per_tick < slowest;
    return static_cast<int64_t>((is_sane ? ns_per_tick : 1) * (int64_t{1} << fraction_bits));
  }
  [[nodiscard]] bool is_after(uint64_t ticks) const {
    return static_cast<int64_t>(ticks - after_.ticks) >= 0;
  }

  Line after_{};
  Line before_{};
};

}  // namespace skein::store
