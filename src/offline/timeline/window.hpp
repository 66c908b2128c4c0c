#pragma once

#include <algorithm>

#include "model/entities.hpp"

namespace skein::timeline {

// The times to keep: `from` is one of them, and `to` is not.
struct Window {
  Nanos from;
  Nanos to;

  [[nodiscard]] bool contains(Nanos time) const { return time >= from && time < to; }

  // Shortens the event to the window. False if it lies outside.
  bool clip(auto& event) const {
    const Nanos end = event.end();
    if (event.start >= to || (end <= from && event.start < from)) return false;
    event.start = std::max(event.start, from);
    event.duration = std::min(end, to) - event.start;
    return true;
  }
};

}  // namespace skein::timeline
