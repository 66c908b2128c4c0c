// Opens the traces that a command names, however many they are.
#pragma once

#include "timeline/timeline.hpp"

namespace skein::io {

struct Opening {
  // Has other formats converted to Skein's own. That is quick to read again, and several threads
  // can read it at once.
  bool converts = false;
  bool wants_args = true;
  timeline::Progress progress;  // over all files
};

// Leaves out those that repeat others. Neither memory nor descriptors are held for each of many.
Sources open_inputs(std::span<const std::string> paths, const Opening& opening);

}  // namespace skein::io
