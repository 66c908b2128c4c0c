#pragma once

#include "view/answers/picture.hpp"

namespace skein::view {

// A page with the time of each name in the window. What crosses an edge counts up to it.
std::string totals_json(const Index& index, Lanes lanes, TimeRange window);

}  // namespace skein::view
