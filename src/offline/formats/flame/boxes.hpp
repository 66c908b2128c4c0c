// Joins sorted stacks into the boxes of a flame graph.
#pragma once

#include "formats/flame/stacks.hpp"

namespace skein::flame {

struct Box {
  std::string name;
  uint32_t depth = 0;
  uint64_t start = 0;
  uint64_t base = 0;  // its weight in the runs that it is compared with
  uint64_t weight = 0;
  bool ends_a_stack = false;
};

// Keeps those that are wide enough to be found by zooming.
class Boxes {
 public:
  explicit Boxes(uint64_t total) : min_weight_(total / 100'000) {}

  void add(Stacks::Frames names, uint64_t weight, uint64_t base = 0);
  // The last is "all", at depth 0.
  std::vector<Box> finish();

 private:
  void close_from(size_t depth);

  uint64_t min_weight_;
  uint64_t reached_ = 0;
  uint64_t base_reached_ = 0;
  std::vector<Box> open_;  // their `base` is that of all before them
  std::vector<Box> kept_;
};

std::vector<Box> boxes_of(Stacks& stacks);

// At most `size` bytes and an ellipsis, and no part of a character.
std::string shortened(std::string_view text, size_t size);

}  // namespace skein::flame
