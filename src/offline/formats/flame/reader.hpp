// Reads folded stacks. They have no times, so they are laid side by side, as in a flame graph.
#pragma once

#include <memory>

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::flame {

bool recognises(const Input& input);
// Unlike notes or a table, whose lines may end in numbers too.
bool has_only_stacks(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::flame
