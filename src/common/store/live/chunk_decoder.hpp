// The words of a chunk, into the parcel.
#pragma once

#include <span>

#include "store/live/thread_state.hpp"
#include "store/live/view.hpp"

namespace skein::store {

// Decodes chunks[0] from the thread's checkpoint on, and moves the checkpoint along. The thread's
// further chunks are there for a record that continues in them; if its rest is yet to be written,
// the checkpoint stays before it. A run must be open.
void decode_chunk(const ThreadContext& context, std::span<const ChunkView> chunks);

}  // namespace skein::store
