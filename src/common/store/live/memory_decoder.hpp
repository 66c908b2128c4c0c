// The payloads of the heap and of call stacks, into the parcel.
#pragma once

#include "live/records.hpp"
#include "store/live/thread_state.hpp"

namespace skein::store {

// Throws Malformed.
void decode_memory_payload(const ThreadContext& context, live::Payload type,
                           std::string_view bytes);

// A short cut for the heap's calls. Returns how many words it has decoded.
size_t take_plain_heap_calls(const ThreadContext& context, std::span<const uint64_t> words);

}  // namespace skein::store
