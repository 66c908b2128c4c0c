// The tables of a trace that is still being recorded, which each command takes up where the one
// before left off.
//
// Later events change many earlier rows, as when a kernel arrives for a launch or a free for a
// block. But a zone that begins and ends within one block never changes, and such zones are the
// bulk. They are kept in *settled stretches*: parts of the index that are named for the blocks that
// they were made from. All other rows are derived anew, from each block's *skeleton*, in which one
// zone stands in for a whole row of settled siblings.
#pragma once

#include "index/cache.hpp"
#include "index/derived.hpp"
#include "timeline/timeline.hpp"

namespace skein::index {

// The feed must outlive the result, and be safe to read from any thread.
Derived derive_live(Feed& trace, Cache& cache, const timeline::Progress& progress);

}  // namespace skein::index
