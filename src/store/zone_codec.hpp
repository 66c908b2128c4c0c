// Nested zones as the sequence of their begins and ends. Each time is then the distance from its
// neighbour, which is small, and a parent's duration costs nothing. See docs/file-format.md.
#pragma once

#include <string>

#include "model/batch.hpp"

namespace skein::store {

// Apart, because they compress differently.
struct ZoneStreams {
  std::string steps;     // a byte for each begin and end
  std::string delays;    // likewise: nanoseconds since the step before
  std::string overflow;  // varints for what a byte cannot hold
};

void encode_zones(const Batch& batch, ZoneStreams& streams);

// Fills in batch.zones; its runs, sites and zone arguments must be there. Throws Malformed.
void decode_zones(const ZoneStreams& streams, Batch& batch);

}  // namespace skein::store
