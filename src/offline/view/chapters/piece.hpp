// A stretch of time for which events are summed up. An event counts in the piece in which it
// starts, and its time in each piece that it reaches, so the sums of neighbours add up.
#pragma once

#include "view/lanes/lane_file.hpp"

namespace skein::view {

struct Piece {
  TimeRange time;
  bool is_first = true;           // it also counts the events that are going on at its start
  bool is_last = true;            // and this one, the moments at its very end
  std::optional<size_t> chapter;  // if its sums are stored

  [[nodiscard]] bool has(const Item& item) const {
    if (item.duration == 0) return is_last || item.start < time.end;
    return time_in(time, item) > 0 || (time.start == time.end && item.end() > time.end);
  }
  [[nodiscard]] bool counts(const Item& item) const { return is_first || item.start >= time.start; }

  // Calls visit(item, place) for those that it has.
  void each(const LaneFile& file, const Lane& lane, auto&& visit) const {
    file.each(lane, time, [&](const Item& item, ItemId place) {
      if (has(item)) visit(item, place);
    });
  }
};

// The part of a zone's time in the window that is not in its children.
Nanos self_time_at_edge(TimeRange window, const LaneFile& file, const Lane& lane, const Item& zone);

inline Nanos self_time_in(TimeRange window, const LaneFile& file, const Lane& lane,
                          const Item& zone) {
  if (zone.start >= window.start && zone.end() <= window.end) [[likely]]
    return zone.duration - static_cast<Nanos>(zone.extra);
  return self_time_at_edge(window, file, lane, zone);
}

}  // namespace skein::view
