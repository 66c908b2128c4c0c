// The records in a chunk: 64-bit words in the machine's byte order. The halves are what the cycle
// counter and a site already hold, so a thread stores them as they are.
//
//   bits   63..32                 31..2                       1..0
//   era    upper half of ticks    0                           0     for the words that follow
//   begin  lower half of ticks    site number                 1
//   end    lower half of ticks    next id less the zone's     2
//   piece  size in bytes          type, `first` and `last`    3     then the bytes, padded to a
//   word
//
// Begin and end are the common case of a zone. All else is a payload in one piece, or in
// several if it meets the end of a chunk: then each later piece opens the thread's next chunk.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skein::live {

enum class Form : uint8_t { era, begin, end, piece };

constexpr uint64_t operand_limit = uint64_t{1} << 30;

constexpr uint32_t make_tag(Form form, uint64_t operand) {
  return static_cast<uint32_t>(operand * 4 + static_cast<uint64_t>(form));
}
constexpr uint64_t make_word(Form form, uint64_t operand, uint64_t amount) {
  return make_tag(form, operand) | amount << 32;
}
constexpr Form form_of(uint64_t word) {
  return static_cast<Form>(word % 4);
}
constexpr uint32_t operand_of(uint64_t word) {
  return static_cast<uint32_t>(word) / 4;
}
constexpr uint64_t amount_of(uint64_t word) {
  return word >> 32;
}

// In a piece's operand, above the type.
constexpr uint32_t first_piece = 1 << 8;
constexpr uint32_t last_piece = 1 << 9;

// What a payload holds. Those marked * take the thread's next event id, as the begin form does.
//
//   number  8 bytes                     value   a number (SKEIN_TYPE_*), then a number or a text
//   text    a number (size), the bytes  args    pairs of text and value, to the payload's end
//   event   ticks, site number, [line and four texts, if that is 0], has name, [name]
//   device  identity, api, name         work    device, queue number, queue name, name, start ns,
//                                               end ns, launch id
//   symbol  0; or 1, code object, a count, and so many pairs of text and number
//   transfer  a TransferRole, peer and tag in 4 bytes each, bytes, meeting point, communicator
enum class Payload : uint8_t {
  zone_begin,       // * event, args
  zone_end,         //   ticks, id
  zone_args,        //   id, args
  async_begin,      // * event, args
  async_end,        //   ticks, id
  mark,             // * event, args
  message,          // * event, args
  frame,            // * event, args
  counter,          //   event, value
  link,             //   from id, to id
  thread_name,      //   text
  process,          //   parent pid, name, arguments with a NUL after each, rank
  process_exit,     //   ticks, status
  gpu_op,           // * kind, bytes, the id that it completes, symbol, work, args
  gpu_submitted,    // * ticks, work, args
  gpu_range,        // * kind, the id that it completes, unfinished, work, args
  clock_point,      //   device, ticks, host ns, error ns
  finding,          //   kind, count, detail
  bystander,        //   pid, parent pid, name, arguments: an ancestor that has not joined
  pause,            //   start ns, end ns
  allocation,       //   event, an AllocatorCall, address, bytes, stack
  late_allocation,  //   pool, is a free, address, bytes, ns, the id of its call
  request,      // * ticks, the id that it restates, number, parent's id, parent's number, version,
                //   trace id in two halves, span, parent's span, model, caller's id
  activity,     //   ticks, request, activity, [given ns, [name]]
  tensor,       //   ticks, request, activity, name, type, bytes, memory, device, shape, contents
  batch,        // * ticks, name, then pairs of request or caller's key, and weight
  batch_scope,  //   zone, batch, [CPU time]
  module,       //   build id, path
  stack,        //   key, then pairs of module and offset, from the innermost
  heap_allocate,       //   ticks, address, bytes, stack, weight
  heap_resize,         //   the same; it follows the free of the old block
  heap_free,           //   ticks, address with `later_block_bit`
  heap_doubtful_free,  //   the same
  gpu_unwatched,       //   start ns, end ns
  python_line,         //   key, line, the first line of its function or 0, function, file
  transfer_args,       //   zone, transfer
  transfer_mark,       // * event, transfer
  placed_gpu_op,       // * stack, the id of its capture, and then all of a gpu_op
  queue_wait,          //   for the waiter and the awaited: identity, api, queue number, ns
  late_counter,        //   name, ns, value
  zone_name,           //   zone, text
};

// Where blocks are sampled, it tells that the thread has made another since the one that it frees.
// No address of the heap is odd.
constexpr uint64_t later_block_bit = 1;

// What stands before a payload in one piece that is just so many numbers.
constexpr uint64_t plain_word(Payload type, size_t numbers) {
  return make_word(Form::piece, static_cast<uint32_t>(type) | first_piece | last_piece,
                   numbers * sizeof(uint64_t));
}

constexpr bool takes_id(Payload type) {
  using enum Payload;
  return type == zone_begin || type == async_begin || type == mark || type == message ||
         type == frame || type == gpu_op || type == gpu_submitted || type == gpu_range ||
         type == request || type == batch || type == transfer_mark || type == placed_gpu_op;
}

// An id is a producer's number above that producer's count of events.
constexpr int producer_shift = 32;

// Longer texts are cut, further arguments are left out, and both are counted.
constexpr size_t max_text_size = size_t{256} << 10;
constexpr size_t max_text_per_payload = size_t{1} << 20;
constexpr size_t max_args = 256;
constexpr size_t max_payload_size = max_text_per_payload + (size_t{64} << 10);

}  // namespace skein::live
