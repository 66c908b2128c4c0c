// Finds single events by name, time and length.
#pragma once

#include "view/answers/picture.hpp"

namespace skein::view {

// Events are in order of start, and then of place.
struct Position {
  Nanos start = 0;
  ItemId place;

  auto operator<=>(const Position&) const = default;
};

// The nearest beyond that position whose name has the text in it, in capitals or not.
std::optional<ItemId> find_next(const LaneFile& file, std::string_view text, Position from,
                                bool backward);

// Of those that touch the window. A name may have its numbers folded; an empty one is any.
std::optional<ItemId> find_longest(const LaneFile& file, Lanes lanes, TimeRange window,
                                   std::string_view name);

// An event with just that start and end, or for a moment a counter's value that begins then.
std::optional<ItemId> find_spanning(const LaneFile& file, TimeRange span);

}  // namespace skein::view
