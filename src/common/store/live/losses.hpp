// Turns a thread's running totals of what it could not record into gaps and findings.
#pragma once

#include "store/live/thread_state.hpp"
#include "store/live/view.hpp"

namespace skein::store {

// The wait for this chunk, and what was dropped before it.
void report_losses(const ThreadContext& context, const ChunkView& chunk);

// What was lost since the thread's last chunk began. Call it once the chunks are decoded.
void report_losses(const ThreadContext& context, const ThreadView& thread);

[[nodiscard]] bool has_unreported_losses(const Checkpoint& at, const ThreadView& thread);

// The pause that the session is in, up to `now`.
std::optional<Gap> ongoing_pause(const live::Header& header, Nanos now);

}  // namespace skein::store
