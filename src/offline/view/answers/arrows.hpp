// What an event has caused, and what caused it.
#pragma once

#include "view/lanes/records.hpp"

namespace skein::view {

struct Arrow {
  std::string_view kind;
  Found end;
};

struct Arrows {
  std::vector<Arrow> all;  // by kind, and then in order of start
  bool is_abridged = false;
};

// A zone's include the GPU work that the zones inside it launched.
Arrows arrows_of(const LaneFile& file, const Found& event);

}  // namespace skein::view
