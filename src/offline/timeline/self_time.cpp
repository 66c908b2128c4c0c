#include "timeline/self_time.hpp"

#include <algorithm>

namespace skein::timeline {

void SelfTime::derive(Parcel& parcel) {
  parcel.for_each_run([&](Key thread, std::span<Zone> zones) {
    std::vector<Open>& open = open_[thread];
    derive_run(open, zones);
    if (open.empty()) open_.erase(thread);
  });
}

void SelfTime::derive_run(std::vector<Open>& open, std::span<Zone> zones) {
  // Stands above the outermost zones, so that they need no case of their own.
  Zone root;
  path_.resize(std::max(path_.size(), zones.size() + 1));
  Zone** const path = path_.data();
  path[0] = &root;
  uint64_t unfinished = 0;
  for (size_t i = 0; i < zones.size(); ++i) {
    Zone& zone = zones[i];
    __builtin_prefetch(&zones[std::min(i + 48, zones.size() - 1)], 1);
    Zone& parent = *path[zone.depth];
    path[zone.depth + 1] = &zone;
    zone.parent = parent.id;
    zone.began_earlier = i < open.size() && open[i].id == zone.id;
    zone.self = zone.duration - zone.elided - (zone.began_earlier ? open[i].in_children : 0);
    if (!zone.continues) parent.self -= zone.duration;
    unfinished += zone.unfinished && !zone.continues ? 1 : 0;
  }
  unfinished_ += unfinished;

  open.clear();
  for (size_t depth = 0; !zones.empty() && depth <= zones.back().depth; ++depth) {
    const Zone& zone = *path[depth + 1];
    if (zone.continues) open.push_back({zone.id, zone.duration - zone.elided - zone.self});
  }
}

}  // namespace skein::timeline
