// All that the later blocks of a live trace need of its first ones, which are then not read again.
#pragma once

#include "base/spill_sort.hpp"
#include "model/open_zones.hpp"
#include "store/feed.hpp"
#include "store/recovery.hpp"
#include "timeline/self_time.hpp"
#include "timeline/zone_repair.hpp"

namespace skein::view {

// The blocks of memory that are live at one time, as allocations at that time.
class LiveBlocks {
 public:
  void add(const MemoryBlock& block, Nanos time);
  void restate(const Feed::Receiver& receive);

 private:
  SpillSort rows_;
};

class Past {
 public:
  // The next block of the file.
  void add(Parcel& parcel);
  // As the first parcels of a feed: the entities, findings and gaps, and the zones that are open.
  void restate(const Feed::Receiver& receive) const;

  store::Skipped skipped;
  store::CollectorState collector;  // which is ahead of those

 private:
  void restate_zones(Parcel& parcel) const;

  Catalog catalog_;
  Findings findings_;
  std::vector<Gap> gaps_;
  timeline::ZoneRepair repair_;
  timeline::SelfTime self_time_;
  std::map<Key, OpenZones> open_;  // by thread
};

}  // namespace skein::view
