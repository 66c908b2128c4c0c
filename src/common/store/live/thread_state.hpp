// What the decoding of one thread's records reads and changes.
#pragma once

#include "store/checkpoint.hpp"
#include "store/live/parcel_builder.hpp"
#include "store/live/process_table.hpp"
#include "store/live/tick_map.hpp"
#include "store/live/zone_stack.hpp"

namespace skein::store {

// Lasts as long as the thread.
struct ThreadState {
  Thread thread;
  Checkpoint at;
  OpenZones open_zones;
};

struct ThreadContext {
  ThreadState& state;
  ProcessTable::Entry& process;
  ProcessTable& processes;
  ParcelBuilder& builder;
  ZoneStack& zones;
  const TickMap& clock;
  // Then `process` is a copy, and records that change what all threads share must wait.
  bool is_in_crew = false;

  // The time of the thread's next record. Zones could not nest if it went back.
  Nanos advance_to(uint64_t ticks) const {
    const Nanos time = clock.to_ns(ticks);
    if (time >= state.at.time) [[likely]]
      return state.at.time = time;
    if (constexpr Nanos jitter = 1000; state.at.time - time > jitter) {
      builder.findings.add("clock_went_back", 1,
                           "A thread read an earlier time than before, and the event was given "
                           "the time of the one before it; try --clock system.");
    }
    return state.at.time;
  }
};

}  // namespace skein::store
