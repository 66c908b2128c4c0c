// The reading side of recorder/payload.hpp.
#pragma once

#include <string_view>

#include "live/records.hpp"
#include "store/live/thread_state.hpp"

namespace skein::store {

// Adds the record to the parcel. `id` is its own, if its type takes one. Throws Malformed.
void decode_payload(const ThreadContext& context, live::Payload type, EventId id,
                    std::string_view bytes);

// The table of processes, or that of call stacks.
bool changes_shared_state(live::Payload type);

}  // namespace skein::store
