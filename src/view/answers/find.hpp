// Finds single events by name, time and length.
#pragma once

#include "view/answers/picture.hpp"

namespace skein::view {

// Events are in order of start, and then of place.
struct Position {
  Nanos start = 0;
  Place place;

  auto operator<=>(const Position&) const = default;
};

// The nearest beyond that position whose name has the text in it, in capitals or not.
std::optional<Place> find_next(const Index& index, std::string_view text, Position from,
                               bool backward);

// Of those that touch the window. A name may have its numbers folded; an empty one is any.
std::optional<Place> find_longest(const Index& index, Lanes lanes, TimeRange window,
                                  std::string_view name);

// An event with just that start and end, or for a moment a counter's value that begins then.
std::optional<Place> find_spanning(const Index& index, TimeRange span);

}  // namespace skein::view
