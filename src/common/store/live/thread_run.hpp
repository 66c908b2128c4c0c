// Takes one thread's new records into a parcel, as a run.
#pragma once

#include <functional>

#include "store/live/thread_state.hpp"
#include "store/live/view.hpp"

namespace skein::store {

// The thread's chunks from its checkpoint on, as far as none is missing.
std::span<const ChunkView> chunks_to_decode(const ThreadView& view, const Checkpoint& at);

// Opens a run, decodes as far as it can, and leaves a run open. It calls flush() between two runs
// whenever the parcel is full.
void decode_run(const ThreadContext& context, const ThreadView& view,
                const std::function<void()>& flush);

// States the thread and its checkpoint in the parcel.
void close_run(const ThreadContext& context, const ThreadView& view);

}  // namespace skein::store
