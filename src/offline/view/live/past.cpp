#include "view/live/past.hpp"

#include "model/row_codec.hpp"
#include "timeline/survey.hpp"

namespace skein::view {

void LiveBlocks::add(const MemoryBlock& block, Nanos time) {
  RowWriter row;
  row.event(Allocation{.thread = block.thread,
                       .pool = block.pool,
                       .start = time,
                       .address = block.address,
                       .bytes = block.bytes,
                       .weight = block.weight});
  rows_.add(0, row.bytes());
}

void LiveBlocks::restate(const Feed::Receiver& receive) {
  Parcel parcel;
  rows_.read([&](SortKey /*key*/, std::string_view row) {
    parcel.allocations.push_back(RowReader(row).event<Allocation>(parcel.arena));
    if (!parcel.is_full()) return;
    receive(parcel, 0);
    parcel.clear();
  });
  if (!parcel.allocations.empty()) receive(parcel, 0);
}

void Past::add(Parcel& parcel) {
  skipped.bytes = parcel.origin.end;
  timeline::note_entities(parcel, catalog_);
  for (const Finding& finding : parcel.findings) findings_.add(finding);
  gaps_.insert(gaps_.end(), parcel.gaps.begin(), parcel.gaps.end());
  repair_.repair(parcel);
  self_time_.derive(parcel);
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    open_[thread].take_from(parcel, zones);
    if (open_[thread].size() == 0) open_.erase(thread);
  });
}

// One child stands in for all that each has had, which gives it the same self time.
void Past::restate_zones(Parcel& parcel) const {
  for (const auto& [thread, open] : open_) {
    for (size_t depth = 0; depth < open.size(); ++depth) {
      Zone zone = open.restated(depth, parcel);
      zone.continues = true;
      parcel.zones.push_back(zone);
      parcel.zones.push_back({.start = zone.start,
                              .duration = zone.duration - zone.elided - zone.self,
                              .site = zone.site,
                              .depth = zone.depth + 1});
    }
    parcel.runs.push_back({thread, static_cast<uint32_t>(2 * open.size())});
  }
}

void Past::restate(const Feed::Receiver& receive) const {
  Parcel parcel;
  const auto copy = [](const auto& table, auto& rows) { rows.assign(table.begin(), table.end()); };
  copy(catalog_.processes, parcel.processes);
  copy(catalog_.threads, parcel.threads);
  copy(catalog_.devices, parcel.devices);
  copy(catalog_.queues, parcel.queues);
  copy(catalog_.code.modules, parcel.modules);
  copy(catalog_.code.frames, parcel.frames);
  copy(catalog_.code.stacks, parcel.stacks);
  parcel.findings = findings_.all();
  parcel.gaps = gaps_;
  restate_zones(parcel);
  receive(parcel, 0);
}

}  // namespace skein::view
