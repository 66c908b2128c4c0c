#include "model/open_zones.hpp"

#include <algorithm>

namespace skein {

void OpenZones::take_from(const Parcel& parcel, std::span<const Zone> run) {
  clear();
  // They are the run's last zone and its ancestors, or the outer ones of these.
  const auto innermost = std::find_if(run.rbegin(), run.rend(),
                                      [](const Zone& z) { return z.continues || z.depth == 0; });
  if (innermost == run.rend() || !innermost->continues) return;
  // Those that stay open for long stand at the start of the run, and the others near its end.
  while (size() < run.size() && run[size()].continues && run[size()].depth == size())
    add(parcel, run[size()]);
  auto first = innermost;
  while (first->depth > size() && first + 1 != run.rend()) ++first;
  for (const Zone& zone : std::span(first.base() - 1, innermost.base())) {
    if (zone.continues && zone.depth == size()) add(parcel, zone);
  }
}

void OpenZones::add(const Parcel& parcel, const Zone& zone) {
  open_.push_back(
      {zone, copy_to(arena_, parcel.sites[zone.site]), copy_to(arena_, parcel.args_of(zone))});
}

void OpenZones::clear() {
  open_.clear();
  arena_.clear();
}

Zone OpenZones::restated(size_t depth, Parcel& parcel) const {
  const Open& open = open_[depth];
  Zone zone = open.zone;
  zone.site = static_cast<uint32_t>(parcel.sites.size());
  parcel.sites.push_back(parcel.keep(open.site));
  zone.args = parcel.add_zone_args(parcel.keep(open.args));
  zone.began_earlier = true;
  zone.continues = false;
  return zone;
}

}  // namespace skein
