#include "timeline/memory/enclosing_zones.hpp"

#include "model/vocabulary.hpp"

namespace skein::timeline {

void EnclosingZones::enter(const Parcel& parcel) {
  parcel_ = &parcel;
  details_.clear();
  runs_.clear();
  if (parcel.allocations.empty() && late_.empty()) return;

  std::vector<uint32_t> path;
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    runs_[thread].push_back(zones);
    for (const Zone& zone : zones) {
      path.resize(zone.depth);
      const uint32_t parent = path.empty() ? none : path.back();
      path.push_back(static_cast<uint32_t>(details_.size()));
      details_.push_back(
          {parent, (parent != none && details_[parent].is_within) ||
                       (within_ && is_called(parcel.sites[zone.site].name, *within_))});
      if (const auto late = late_.find(zone.id); late != late_.end())
        late->second = describe(path.back(), true);
    }
  });
}

EnclosingZones::Found EnclosingZones::find(const Allocation& call) {
  const auto runs = runs_.find(call.thread);
  if (runs == runs_.end()) return {};
  const std::vector<Zone>& zones = parcel_->zones;
  uint32_t best = none;
  for (const std::span<const Zone> run : runs->second) {
    const auto after = std::ranges::upper_bound(run, call.start, {}, &Zone::start);
    if (after == run.begin()) continue;
    auto zone = static_cast<uint32_t>(&after[-1] - zones.data());
    const bool is_last = run.data() == runs->second.back().data();
    const auto has_ended = [&](const Zone& each) {
      return each.end() < call.start && !(each.continues && is_last);
    };
    while (zone != none && has_ended(zones[zone])) zone = details_[zone].parent;
    if (zone != none && (best == none || zones[zone].depth > zones[best].depth)) best = zone;
  }
  // Around a device's allocation the innermost is the API's call, which tells nothing.
  return best == none ? Found() : describe(best, call.pool != heap_pool);
}

EnclosingZones::Found EnclosingZones::find_late(EventId zone) const {
  const auto known = late_.find(zone);
  return known == late_.end() ? Found{zone} : known->second;
}

EnclosingZones::Found EnclosingZones::describe(uint32_t zone, bool with_parent) {
  const auto name_at = [&](uint32_t index) {
    return parcel_->sites[parcel_->zones[index].site].name;
  };
  Detail& detail = details_[zone];
  uint32_t& label = detail.labels[with_parent ? 1 : 0];
  if (label == none) {
    std::string text;
    if (with_parent && detail.parent != none) text.append(name_at(detail.parent)).append(" > ");
    label = label_of(text.append(name_at(zone)));
  }
  return {parcel_->zones[zone].id, label, detail.is_within};
}

uint32_t EnclosingZones::label_of(const std::string& text) {
  if (const uint32_t* known = label_numbers_.find(text)) return *known;
  if (label_numbers_.is_full()) return 1;
  labels_.push_back(text);
  return label_numbers_.add(text, static_cast<uint32_t>(labels_.size() - 1));
}

}  // namespace skein::timeline
