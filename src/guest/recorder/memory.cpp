// The calls of allocators: of the heap, and of the pools of <skein/abi.h>.
#include "live/stacks.hpp"
#include "recorder/heap.hpp"
#include "recorder/lifecycle.hpp"
#include "recorder/payload.hpp"
#include "recorder/stacks.hpp"

namespace skein::recorder {
namespace {

using live::AllocatorCall;
using Purpose = Lane::Purpose;

// The order of two threads' calls is told by their times alone, so none may be read early.
uint64_t ticks_in_order(const Lane& lane) {
  live::await_earlier_instructions();
  return lane.session().ticks();
}

void record_in_pool(skein_site& site, skein_text pool, uint64_t address, uint64_t bytes,
                    const unwind::Registers* caller) {
  const Lane::Entry lane(Purpose::event);
  if (!lane) return;
  const uint32_t number = lane->session().site_number(site);
  if (number == Session::site_filtered_out) return;
  const bool has_stack = caller != nullptr && lane->session().header().wants_stacks != 0;
  const uint64_t stack = has_stack ? record_stack(*lane, *caller) : 0;
  const AllocatorCall free = lane->has_past() ? AllocatorCall::doubtful_free : AllocatorCall::free;
  live::await_earlier_instructions();
  Payload(*lane, live::Payload::allocation)
      .event(site, number, pool)
      .number(static_cast<uint64_t>(caller != nullptr ? AllocatorCall::allocate : free))
      .numbers(std::array{address, bytes, stack})
      .commit_event();
}

live::Payload type_of(const source::HeapBlock& block) {
  return block.is_resized ? live::Payload::heap_resize : live::Payload::heap_allocate;
}

live::Payload type_of_free(const Lane& lane, bool is_doubtful) {
  return is_doubtful || lane.has_past() ? live::Payload::heap_doubtful_free
                                        : live::Payload::heap_free;
}

[[gnu::noinline]] void record_block(const source::HeapBlock& block,
                                    const unwind::Registers& caller) {
  const Lane::Entry lane(Purpose::event);
  if (!lane) return;
  const uint64_t stack =
      block.is_python_arena ? record_stack_of_arenas(*lane) : record_stack(*lane, caller);
  Payload(*lane, type_of(block))
      .numbers(std::array{ticks_in_order(*lane), block.address, block.bytes, stack, block.weight})
      .commit_event();
}

[[gnu::noinline]] void record_free(uint64_t address, uint64_t ticks, bool is_doubtful) {
  const Lane::Entry lane(Purpose::event);
  if (!lane) return;
  Payload(*lane, type_of_free(*lane, is_doubtful))
      .numbers(std::array{ticks != 0 ? ticks : ticks_in_order(*lane), address})
      .commit_event();
}

}  // namespace
}  // namespace skein::recorder

using namespace skein;
using namespace skein::recorder;

void skein_alloc(skein_site* site, skein_text name, uint64_t address, uint64_t bytes) {
  const unwind::Registers caller = source::own_caller();
  record_in_pool(*site, name, address, bytes, &caller);
}

void skein_free(skein_site* site, skein_text name, uint64_t address) {
  record_in_pool(*site, name, address, 0, nullptr);
}

void skein_source_heap_start() {
  rely_on_notes_of_unloading();
  join_as_environment_says();
  if (const Lane::Entry lane{Purpose::detail}) lane->session().header().has_seen_heap = true;
}

void skein_source_unloading() {
  note_unloading();
}

void skein_source_heap_allocated(const source::HeapBlock* block, const unwind::Registers* caller) {
  Lane& lane = calling_threads_lane();
  const uint64_t stack =
      lane.is_recording() && !block->is_python_arena ? known_stack(lane, *caller) : 0;
  if (!expect(stack != 0) ||
      !lane.try_record(type_of(*block), std::array{ticks_in_order(lane), block->address,
                                                   block->bytes, stack, block->weight})) {
    record_block(*block, *caller);
  }
}

void skein_source_heap_freed(uint64_t address, uint64_t ticks, bool is_doubtful) {
  Lane& lane = calling_threads_lane();
  if (!lane.is_recording() ||
      !lane.try_record(type_of_free(lane, is_doubtful),
                       std::array{ticks != 0 ? ticks : ticks_in_order(lane), address})) {
    record_free(address, ticks, is_doubtful);
  }
}

uint64_t skein_source_ticks() {
  const Lane::Entry lane(Purpose::event);
  return lane ? ticks_in_order(*lane) : 0;
}
