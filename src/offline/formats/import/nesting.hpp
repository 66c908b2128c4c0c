// The two walks through an import's events in order of time.
#pragma once

#include "formats/import/time_check.hpp"
#include "formats/import/timed_events.hpp"
#include "model/parcel.hpp"

namespace skein {

enum class Edges : uint8_t { rounded, exact };

// Fills the parcel with runs of nested zones and all else, and calls flush() whenever it is full
// and at the end. `done` runs from 0 to 1. It leaves out the events whose times are not trusted,
// and returns their number.
uint64_t nest(TimedEvents& events, const HostTimes& times, Edges edges, Parcel& parcel,
              const std::function<void(double done)>& flush);

// Finds the event that each flow point touches.
void bind_flow_points(TimedEvents& events, Flows& flows);

}  // namespace skein
