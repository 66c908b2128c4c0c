// What src/offline/timeline/ derives from the calls of allocators. None of it is stored.
#pragma once

#include <algorithm>

#include "model/events.hpp"

namespace skein {

// From its allocation to its free.
struct MemoryBlock {
  Key thread = 0;  // that allocated it
  std::string_view pool;
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t weight = 0;  // the bytes that it stands for: its own, unless the pool is sampled
  Nanos allocated = 0;  // before the trace's start, if it is not new
  std::optional<Nanos> freed;
  StackId stack{};
  EventId zone_id = 0;
  std::string_view zone;      // its name; outside the heap, after that of its parent
  bool is_new = true;         // it was not allocated before the trace or a cut
  bool is_temporary = false;  // its thread freed it before allocating another
  bool is_at_peak = false;
  bool is_leaked = false;  // it is new and was never freed, and the trace would have shown its free

  // The blocks that it stands for.
  [[nodiscard]] double count() const {
    return weight == bytes
               ? 1
               : static_cast<double>(weight) / std::max(1.0, static_cast<double>(bytes));
  }
};

// The first moment at which a process had the most bytes live in a pool.
struct PoolPeak {
  Key process = 0;
  std::string_view pool;
  Nanos time = 0;
  uint64_t bytes = 0;
};

constexpr std::string_view heap_pool = "heap";
// Before a pool's name, in that of its counter.
constexpr std::string_view live_bytes_prefix = "live bytes: ";

}  // namespace skein
