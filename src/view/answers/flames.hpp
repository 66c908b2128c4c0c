#pragma once

#include "view/session.hpp"

namespace skein::view {

// The boxes of a flame graph for each weight, from one reading of the trace.
std::vector<std::string> flames_json(Snapshot& trace, std::span<const FlameWeight> weights,
                                     const timeline::Progress& progress = {});

}  // namespace skein::view
