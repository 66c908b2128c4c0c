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
struct TickMap {
  live::Calibration since;    // from the point on
  double ns_per_tick_before;  // for a record that was long on its way

  [[nodiscard]] Nanos to_ns(uint64_t ticks) const {
    const auto elapsed = static_cast<double>(static_cast<int64_t>(ticks - since.ticks));
    const double ns = elapsed * (elapsed < 0 ? ns_per_tick_before : since.ns_per_tick);
    // Only overwritten buffers reach the limit.
    constexpr double limit = 1e18;
    return since.ns + static_cast<Nanos>(std::max(-limit, std::min(limit, ns)));
  }
};

}  // namespace skein::store
