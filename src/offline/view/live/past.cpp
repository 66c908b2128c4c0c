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
  rows_.append(bytes_of(row.bytes().size()));
  rows_.append(row.bytes());
}

void LiveBlocks::restate(const Feed::Receiver& receive) const {
  Parcel parcel;
  for (uint64_t offset = 0; offset < rows_.size();) {
    // Many rows at a time, and at least one.
    constexpr uint64_t piece = 1 << 18;
    const auto first = ByteReader(rows_.read(offset, sizeof(size_t))).plain<size_t>();
    const std::string bytes = rows_.read(offset, std::min(first + piece, rows_.size() - offset));
    for (ByteReader in(bytes); in.bytes_left() > sizeof(size_t);) {
      const auto size = in.plain<size_t>();
      if (size > in.bytes_left()) break;
      parcel.allocations.push_back(RowReader(in.take(size)).event<Allocation>(parcel.arena));
      offset += sizeof size + size;
    }
    receive(parcel, 0);
    parcel.clear();
  }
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
