#pragma once

#include "view/answers/picture.hpp"

namespace skein::view {

// A page with the time of each name in the window. What crosses an edge counts up to it.
std::string totals_json(const LaneFile& file, Lanes lanes, TimeRange window);

}  // namespace skein::view
