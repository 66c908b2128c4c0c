// Draws boxes as a picture that needs no other file.
#pragma once

#include "base/output.hpp"
#include "formats/flame/boxes.hpp"

namespace skein::flame {

struct Picture {
  FlameWeight weight;
  std::vector<Box> boxes;
  std::string_view subtitle;
  // With one it shows the change from a base, and all weights are so many times too large.
  uint64_t scale = 0;
};

void draw(const Picture& picture, Output& output);

// Whether draw() wrote the file that begins with this.
bool begins_as_picture(std::string_view head);

}  // namespace skein::flame
