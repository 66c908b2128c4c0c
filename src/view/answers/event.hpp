#pragma once

#include "view/index/index.hpp"

namespace skein::view {

// All about one event, with the far ends of its arrows. "null" if there is none.
std::string event_json(const Index& index, std::optional<Place> place);

}  // namespace skein::view
