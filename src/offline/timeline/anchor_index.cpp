#include "timeline/anchor_index.hpp"

#include <utility>

namespace skein::timeline {

void AnchorIndex::want(EventId id) {
  if (id != 0 && std::exchange(last_wanted_, id) != id) wanted_.add(static_cast<int64_t>(id));
}

void AnchorIndex::seal() {
  int64_t previous = 0;
  wanted_.drain([&](int64_t id, std::string_view /*record*/) {
    if (id > 0 && std::exchange(previous, id) != id) entries_.add({static_cast<EventId>(id)});
  });
}

void AnchorIndex::offer(Parcel& parcel) {
  if (entries_.size() == 0) return;
  parcel.for_each_run([&](Key thread, std::span<Zone> zones) {
    for (Zone& zone : zones) {
      zone.referenced = offer(zone.id, {AnchorKind::zone, thread, zone.start, zone.duration});
    }
  });
  for (Mark& mark : parcel.marks)
    mark.referenced = offer(mark.id, {AnchorKind::mark, mark.thread, mark.time});
}

Anchor AnchorIndex::find(EventId id) {
  const std::optional<size_t> place = locate(id);
  return place ? entries_[*place].anchor : Anchor();
}

bool AnchorIndex::store(EventId id, const Anchor& anchor) {
  const std::optional<size_t> place = locate(id);
  if (place) entries_.to_change(*place).anchor = anchor;
  return place.has_value();
}

std::optional<size_t> AnchorIndex::locate(EventId id) {
  const size_t place = entries_.partition_point([&](const Entry& known) { return known.id < id; });
  const EventId next_wanted = place < entries_.size() ? entries_[place].id : UINT64_MAX;
  if (next_wanted == id && place < entries_.size()) return place;
  unwanted_from_ = id;
  unwanted_count_ = next_wanted - id;
  return std::nullopt;
}

}  // namespace skein::timeline
