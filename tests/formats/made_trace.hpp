// Traces made up by a test, and delivered to a writer as the timeline would deliver them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/stream.hpp"

namespace skein::test {

struct WholeZone {
  std::string name;
  Nanos start = 0;
  Nanos duration = 0;
  uint32_t depth = 0;
  std::string category;
  Args args;
  bool unfinished = false;
};

struct ThreadZones {
  Key thread = 0;
  std::vector<WholeZone> zones;  // in the order in which they began
};

struct MadeTrace {
  Catalog catalog;
  std::vector<ThreadZones> threads;
  Parcel events;  // all but the nested zones
  Findings findings;
  size_t steps_per_parcel = 1000;  // a zone takes two steps: it begins, and it ends

  void feed(Sink& sink);
};

// Two processes and a device with two queues. Every event has a name of its own. Times are drawn
// so that starts and ends often coincide, events are often empty, and GPU work overlaps.
MadeTrace random_trace(uint32_t seed);

}  // namespace skein::test
