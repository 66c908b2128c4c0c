// Memory over time, and at one moment.
#pragma once

#include "view/session.hpp"

namespace skein::view {

// The live bytes of each pool of each process.
std::string memory_json(const LaneFile& file);

// A page with the blocks that are live at that time.
std::string live_memory_json(Snapshot& trace, Nanos time);

}  // namespace skein::view
