#pragma once

#include "base/output.hpp"
#include "formats/flame/stacks.hpp"

namespace skein::flame {

// Drains the stacks into a picture that needs no other file.
void draw_svg(Stacks& stacks, std::string_view subtitle, Output& output);

}  // namespace skein::flame
