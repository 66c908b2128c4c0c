#pragma once

#include "base/output.hpp"
#include "questions/report.hpp"

namespace skein::view {

// As the JSON that the viewer shows.
std::string page_of(const questions::Report& report);

// Writes the lanes of a timeline, with its report.
std::unique_ptr<Sink> make_lane_builder(std::unique_ptr<Output> output,
                                        const timeline::Selection& selection);

}  // namespace skein::view
