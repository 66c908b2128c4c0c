#include "view/chapters/piece.hpp"

namespace skein::view {

Nanos self_time_at_edge(TimeRange window, const LaneFile& file, const Lane& lane,
                        const Item& zone) {
  Nanos self = time_in(window, zone);
  const Lane* children = file.lane(lane.below);
  if (children == nullptr) return self;
  const TimeRange part = {std::max(zone.start, window.start), std::min(zone.end(), window.end)};
  file.each(
      *children, part, [&](const Item& child, ItemId /*place*/) { self -= time_in(part, child); },
      [&](const Summary& summary) {
        if (summary.start < part.start || summary.end > part.end) return true;
        self -= static_cast<Nanos>(summary.busy);
        return false;
      });
  return self;
}

}  // namespace skein::view
