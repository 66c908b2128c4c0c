#pragma once

#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::view {

// The boxes of a flame graph for each weight, from one call of `replay`.
std::vector<std::string> flames_json(std::span<const FlameWeight> weights,
                                     const std::function<void(Sink& sink)>& replay);

}  // namespace skein::view
