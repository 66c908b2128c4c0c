// The two walks through an import's events in order of time.
#pragma once

#include "formats/import/timed_events.hpp"
#include "model/batch.hpp"

namespace skein {

// Fills the batch with runs of nested zones and all else, and calls flush() whenever it is full
// and at the end. `done` runs from 0 to 1.
void nest(TimedEvents& events, Batch& batch, const std::function<void(double done)>& flush);

// Finds the event that each flow point touches.
void bind_flow_points(TimedEvents& events, Flows& flows);

}  // namespace skein
