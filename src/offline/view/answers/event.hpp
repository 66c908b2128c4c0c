#pragma once

#include "view/lanes/lane_file.hpp"

namespace skein::view {

// All about one event, with the far ends of its arrows. "null" if there is none.
std::string event_json(const LaneFile& file, std::optional<ItemId> place);

}  // namespace skein::view
