#include "view/lanes/layout.hpp"

namespace skein::view {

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
  if (later.longest > longest) std::tie(longest, label) = std::tie(later.longest, later.label);
  low = std::min(low, later.low);
  high = std::max(high, later.high);
  last = later.last;
  unfinished |= later.unfinished;
}

}  // namespace skein::view
