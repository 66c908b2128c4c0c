#pragma once

#include "base/output.hpp"
#include "questions/report.hpp"
#include "view/lanes/placer.hpp"

namespace skein::view {

// As the JSON that the viewer shows.
std::string page_of(const questions::Report& report);

// What has been made of the first events of a live trace.
struct SettledLanes {
  Placer::Settled lanes;
  std::string totals;    // the image of a ReportBuilder; empty if nothing is settled
  uint64_t weights = 0;  // as in Contents
};

// Writes the lanes of a timeline, with its report. After settled ones it writes no report, and its
// part must adopt theirs.
std::unique_ptr<Sink> make_lane_builder(std::unique_ptr<Output> output,
                                        const timeline::Selection& selection,
                                        const SettledLanes& earlier = {});
// Writes the next part of `settled`, and brings all else in it up to date.
std::unique_ptr<Sink> make_lane_settler(std::unique_ptr<Output> output, SettledLanes& settled);

}  // namespace skein::view
