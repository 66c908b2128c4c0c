// The first reading of the feeds, which skips the bulk: what there is, and what refers to what.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/stream.hpp"
#include "timeline/anchor_index.hpp"
#include "timeline/memory/enclosing_zones.hpp"
#include "timeline/placement.hpp"

namespace skein::timeline {

struct PlacedFeed {
  Feed* feed;
  Placement placement;
  TraceInfo info;  // as placed
};

struct Survey {
  Catalog catalog;
  std::vector<PlacedFeed> feeds;
  AnchorIndex anchors;                      // sealed
  EnclosingZones::ByZone allocating_zones;  // those that allocations name
  uint64_t samples = 0;                     // with waits
};

Survey survey(std::span<const std::unique_ptr<Feed>> feeds, Findings& findings,
              const std::function<void(double done)>& progress);

// Adds what the parcel states, and what it only refers to.
void note_entities(const Parcel& parcel, Catalog& catalog);

}  // namespace skein::timeline
