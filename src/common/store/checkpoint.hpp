#pragma once

#include <cstdint>
#include <tuple>

#include "model/events.hpp"

namespace skein::store {

// How much of one thread's live records is stored. It is written in the same block as they are, so
// whoever reads the buffers after the collector has died takes each record exactly once.
struct Checkpoint {
  Key thread = 0;
  uint32_t process = 0;   // its number in the buffers
  uint64_t sequence = 0;  // the chunk, and
  uint32_t word = 0;      // the place in it, of the first record that is not stored
  EventId next_id = 0;
  uint64_t era_ticks = 0;  // what the lower halves of ticks count from
  Nanos time = 0;          // of the latest record
  bool named = false;      // through the API, which outranks the kernel's name
  bool finished = false;

  // How much of the thread's loss has been reported.
  bool entered = false;  // what the chunk's header tells
  Nanos gap_end = 0;
  uint64_t dropped = 0;
  uint64_t dropped_gpu_ops = 0;
  uint64_t interrupted = 0;
  uint64_t lost_details = 0;
  uint64_t truncated = 0;

  static auto fields(auto& e) {
    return std::tie(e.thread, e.process, e.sequence, e.word, e.next_id, e.era_ticks, e.time,
                    e.named, e.finished, e.entered, e.gap_end, e.dropped, e.dropped_gpu_ops,
                    e.interrupted, e.lost_details, e.truncated);
  }
};

}  // namespace skein::store
