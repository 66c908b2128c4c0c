#include "collector/long_async_zones.hpp"

namespace skein::collector {
namespace {

// Zones that never end must not pile up.
constexpr size_t max_open_zones = 4096;
constexpr size_t max_zone_text_size = 1024;

}  // namespace

size_t LongAsyncZones::follow(Parcel& parcel) {
  const size_t begins = parcel.async_zones.size();
  for (const AsyncEnd& end : parcel.async_ends) {
    if (const auto begin = open_.extract(end.id)) {
      parcel.async_zones.push_back(begin.mapped().copy_for(parcel));
    } else {
      early_ends_.insert(end.id);
    }
  }
  for (const AsyncZone& zone : std::span(parcel.async_zones).first(begins)) {
    if (early_ends_.erase(zone.id) > 0) continue;
    open_[zone.id] = {
        {.id = zone.id, .thread = zone.thread, .start = zone.start, .unfinished = true},
        std::string(zone.site.name.substr(0, max_zone_text_size)),
        std::string(zone.site.category.substr(0, max_zone_text_size))};
    if (open_.size() > max_open_zones) open_.erase(open_.begin());
  }
  while (early_ends_.size() > max_open_zones) early_ends_.erase(early_ends_.begin());
  return parcel.async_zones.size() - begins;
}

size_t LongAsyncZones::restate(Parcel& parcel) const {
  for (const auto& [id, begin] : open_) parcel.async_zones.push_back(begin.copy_for(parcel));
  return open_.size();
}

AsyncZone LongAsyncZones::Begin::copy_for(Parcel& parcel) const {
  AsyncZone copy = zone;
  copy.site = {parcel.keep(std::string_view(name)), parcel.keep(std::string_view(category))};
  return copy;
}

}  // namespace skein::collector
