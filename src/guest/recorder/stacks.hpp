// Call stacks of this process. An event carries only a hash of its stack, which is also its key in
// the trace; the frames are recorded the first time that it occurs.
#pragma once

#include "recorder/lane.hpp"
#include "unwind/rule.hpp"

namespace skein::recorder {

// These need a lane that has joined, and the second an Entry too.
// 0 if the stack is yet to be recorded.
uint64_t known_stack(Lane& lane, const unwind::Registers& caller);
uint64_t record_stack(Lane& lane, const unwind::Registers& caller);
// One frame, which says what Python's arenas are.
uint64_t record_stack_of_arenas(Lane& lane);

// Other code may come to lie at the same addresses, so all that is known of them is void.
void note_unloading();
// The caller promises to tell of each unloading. Until then, each stack has to ask the loader.
void rely_on_notes_of_unloading();

}  // namespace skein::recorder
