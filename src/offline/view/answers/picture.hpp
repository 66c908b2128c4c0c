// What the lanes look like in a window, in as many boxes as the screen can tell apart.
#pragma once

#include "render/json.hpp"
#include "view/lanes/lane_file.hpp"

namespace skein::view {

using Lanes = std::span<const Lane* const>;

// One event, or all those that are shorter than a cell and start in the same one.
struct Box {
  Summary events;
  uint64_t ordinal = 0;  // if it is one
};

// Cells lie on a grid that starts with the trace, so boxes keep their shape as the window moves.
std::vector<Box> boxes_of(const LaneFile& file, const Lane& lane, TimeRange window, size_t cells);

// As one flat array: start, end, low, high and last of each.
void write_levels(render::Json& json, std::span<const Box> boxes);

std::string picture_json(const LaneFile& file, Lanes lanes, TimeRange window, size_t cells);

}  // namespace skein::view
