// What the stand-ins for malloc and for operator new share. Each passes its call on to the next
// library that defines it, so any allocator can lie below.
#pragma once

#include <skein/skein.h>

#include "capture/heap/sampler.hpp"
#include "live/records.hpp"
#include "recorder/heap.hpp"

namespace skein::heap {

// One call may lead to another, as from operator new to malloc, and only one is to be recorded.
struct Nesting {
  bool is_inside = false;           // of the allocator, or of this library's own set-up
  const void* last_made = nullptr;  // operator new may throw, so it cannot use `is_inside`
  const void* being_deleted = nullptr;
};
inline constinit thread_local Nesting nesting;

// Calls made meanwhile are not recorded.
class Inside {
 public:
  Inside() : was_inside_(nesting.is_inside) { nesting.is_inside = true; }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() { nesting.is_inside = was_inside_; }

 private:
  bool was_inside_;
};

// Finds the allocator and joins the session, unless that is done. False while it is finding.
bool is_started();
// A part of that.
void find_operators();

inline bool is_watching() {
  return !nesting.is_inside && skein_detail_recording();
}

// Inline it into the function that the program called.
[[gnu::always_inline]] inline void* note_block(void* block, uint64_t bytes, bool is_resized = false,
                                               bool is_python_arena = false) {
  if (block == nullptr || !is_watching()) return block;
  nesting.last_made = block;
  source::HeapBlock told = {reinterpret_cast<uint64_t>(block), bytes, 0, is_resized,
                            is_python_arena};
  if (sample_interval != 0) {
    const uint64_t weight = choose(told.address, bytes);
    if (weight == 0) return block;
    if (weight != bytes) told.weight = weight;
  }
  const unwind::Registers caller = source::own_caller();
  skein_source_heap_allocated(&told, &caller);
  return block;
}

// Call it before the block is freed.
inline Chosen let_go(const void* block) {
  if (block == nullptr || block == nesting.being_deleted || !is_watching()) return Chosen::no;
  return sample_interval == 0 ? Chosen::yes : forget(reinterpret_cast<uint64_t>(block));
}

inline void note_free(const void* block, Chosen chosen, uint64_t ticks = 0) {
  if (chosen == Chosen::no) return;
  auto address = reinterpret_cast<uint64_t>(block);
  if (sample_interval != 0 && block != nesting.last_made) address |= live::later_block_bit;
  skein_source_heap_freed(address, ticks, chosen == Chosen::perhaps);
}

}  // namespace skein::heap
