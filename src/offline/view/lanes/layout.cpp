#include "view/lanes/layout.hpp"

#include <array>

namespace skein::view {

std::string_view name_of(Role role) {
  constexpr std::array names = {"gaps",   "frames",  "samples", "waits",      "marks",
                                "zones",  "async",   "ranges",  "operations", "requests",
                                "phases", "batches", "counter"};
  return names.at(static_cast<size_t>(role));
}

void Summary::add_value(double value) {
  low = std::min(low, value);
  high = std::max(high, value);
  last = value;
}

void Summary::add(const Summary& later) {
  start = std::min(start, later.start);
  end = std::max(end, later.end);
  count += later.count;
  busy += later.busy;
  if (later.longest > longest) std::tie(longest, site) = std::tie(later.longest, later.site);
  low = std::min(low, later.low);
  high = std::max(high, later.high);
  last = later.last;
  unfinished |= later.unfinished;
}

}  // namespace skein::view
