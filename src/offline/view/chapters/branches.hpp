// The time of zones by their parents, and of GPU operations by the zones that launched them.
#pragma once

#include "view/chapters/piece.hpp"

namespace skein::view {

// One stack of a piece. It comes after its parent, and is stored as it lies in memory.
struct Branch {
  // In place of a label.
  // No label is at these: the first record starts at 1, with four bytes of size.
  static constexpr Offset no_launch = 2;
  static constexpr Offset many_small = 3;

  LaneId lane = 0;  // which a root stands for: the first of a thread's zones, or one of operations
  Offset label = 0;
  uint64_t parent = 0;
  Nanos weight = 0;  // its own, without that of its children
};

// For a lane of operations or one with the outermost zones of a thread. Others have none.
void add_branches(const LaneFile& file, const Lane& lane, const Piece& piece,
                  std::vector<Branch>& all);

// Keeps about so many of the largest. The rest of each parent's children become one.
std::vector<Branch> largest_branches(const std::vector<Branch>& all, size_t most);

}  // namespace skein::view
