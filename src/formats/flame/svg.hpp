// Draws stacks as a picture that needs no other file.
#pragma once

#include "base/output.hpp"
#include "formats/flame/stacks.hpp"

namespace skein::flame {

// Joins sorted stacks into boxes, and keeps those that are wide enough to be found by zooming.
class Picture {
 public:
  // With a `scale` it shows the change from a base, and all weights are so many times too large.
  Picture(FlameWeight weight, uint64_t total, uint64_t scale = 0)
      : weight_(weight), scale_(scale), min_weight_(total / 100'000) {}

  void add(Stacks::Frames names, uint64_t weight, uint64_t base = 0);
  void draw(std::string_view subtitle, Output& output);

 private:
  struct Box {
    std::string name;
    uint32_t depth = 0;
    uint64_t start = 0;
    uint64_t base = 0;  // while it is open, that of all before it
    uint64_t weight = 0;
    bool ends_a_stack = false;
  };

  void close_from(size_t depth);
  [[nodiscard]] std::string amount_of(const Box& box) const;
  [[nodiscard]] std::string colour_of(const Box& box) const;
  [[nodiscard]] std::string element_for(const Box& box, uint32_t top_depth) const;

  FlameWeight weight_;
  uint64_t scale_;
  uint64_t min_weight_;
  uint64_t reached_ = 0;
  uint64_t base_reached_ = 0;
  std::vector<Box> open_;
  std::vector<Box> kept_;
};

}  // namespace skein::flame
