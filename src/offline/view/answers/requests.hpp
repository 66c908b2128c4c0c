#pragma once

#include "view/lanes/lane_file.hpp"

namespace skein::view {

// The latencies of the requests of one track, as a histogram and a scatter. Of those that would lie
// on one spot of the scatter, it has the slowest.
std::string latencies_json(const LaneFile& file, uint64_t track);

}  // namespace skein::view
