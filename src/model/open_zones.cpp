#include "model/open_zones.hpp"

#include <algorithm>

namespace skein {

void OpenZones::take_from(const Batch& batch, std::span<const Zone> run) {
  clear();
  // They are the run's last zone and its ancestors, or the outer ones of these.
  const auto innermost = std::find_if(run.rbegin(), run.rend(),
                                      [](const Zone& z) { return z.continues || z.depth == 0; });
  if (innermost == run.rend() || !innermost->continues) return;
  // Those that stay open for long stand at the start of the run, and the others near its end.
  while (size() < run.size() && run[size()].continues && run[size()].depth == size())
    add(batch, run[size()]);
  auto first = innermost;
  while (first->depth > size() && first + 1 != run.rend()) ++first;
  for (const Zone& zone : std::span(first.base() - 1, innermost.base())) {
    if (zone.continues && zone.depth == size()) add(batch, zone);
  }
}

void OpenZones::add(const Batch& batch, const Zone& zone) {
  open_.push_back(
      {zone, copy_to(arena_, batch.sites[zone.site]), copy_to(arena_, batch.args_of(zone))});
}

void OpenZones::clear() {
  open_.clear();
  arena_.clear();
}

Zone OpenZones::restated(size_t depth, Batch& batch) const {
  const Open& open = open_[depth];
  Zone zone = open.zone;
  zone.site = static_cast<uint32_t>(batch.sites.size());
  batch.sites.push_back(batch.keep(open.site));
  zone.args = batch.add_zone_args(batch.keep(open.args));
  zone.began_earlier = true;
  zone.continues = false;
  return zone;
}

}  // namespace skein
