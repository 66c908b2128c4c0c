// Opens the traces that a command names, however many they are.
#pragma once

#include "index/cache.hpp"
#include "timeline/timeline.hpp"

namespace skein::index {

// Leaves out those that repeat others. Neither memory nor descriptors are held for each of many.
// Without `wants_args`, a reader may save the time of keeping arguments.
Feeds open_inputs(std::span<const std::string> paths, bool wants_args, Cache& cache,
                  const timeline::Progress& progress);

}  // namespace skein::index
