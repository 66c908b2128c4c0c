// The payloads of requests and batches, into the parcel.
#pragma once

#include "live/records.hpp"
#include "store/live/thread_state.hpp"

namespace skein::store {

// Throws Malformed.
void decode_request_payload(const ThreadContext& context, live::Payload type, EventId id,
                            std::string_view bytes);

// A short cut for the commonest of them. Returns how many words it has decoded.
size_t take_plain_activities(const ThreadContext& context, std::span<const uint64_t> words);

}  // namespace skein::store
