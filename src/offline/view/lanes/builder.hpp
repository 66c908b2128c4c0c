#pragma once

#include "base/output.hpp"
#include "timeline/timeline.hpp"

namespace skein::view {

// Writes the lanes of a timeline, with its report.
std::unique_ptr<Sink> make_lane_builder(std::unique_ptr<Output> output,
                                        const timeline::Selection& selection);

}  // namespace skein::view
