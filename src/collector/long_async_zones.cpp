#include "collector/long_async_zones.hpp"

namespace skein::collector {
namespace {

// Zones that never end must not pile up.
constexpr size_t max_open_zones = 4096;
constexpr size_t max_zone_text_size = 1024;

}  // namespace

size_t LongAsyncZones::follow(Batch& batch) {
  const size_t begins = batch.async_zones.size();
  for (const AsyncEnd& end : batch.async_ends) {
    if (const auto begin = open_.extract(end.id)) {
      batch.async_zones.push_back(begin.mapped().copy_for(batch));
    } else {
      early_ends_.insert(end.id);
    }
  }
  for (const AsyncZone& zone : std::span(batch.async_zones).first(begins)) {
    if (early_ends_.erase(zone.id) > 0) continue;
    open_[zone.id] = {
        {.id = zone.id, .thread = zone.thread, .start = zone.start, .unfinished = true},
        std::string(zone.site.name.substr(0, max_zone_text_size)),
        std::string(zone.site.category.substr(0, max_zone_text_size))};
    if (open_.size() > max_open_zones) open_.erase(open_.begin());
  }
  while (early_ends_.size() > max_open_zones) early_ends_.erase(early_ends_.begin());
  return batch.async_zones.size() - begins;
}

size_t LongAsyncZones::restate(Batch& batch) const {
  for (const auto& [id, begin] : open_) batch.async_zones.push_back(begin.copy_for(batch));
  return open_.size();
}

AsyncZone LongAsyncZones::Begin::copy_for(Batch& batch) const {
  AsyncZone copy = zone;
  copy.site = {batch.keep(std::string_view(name)), batch.keep(std::string_view(category))};
  return copy;
}

}  // namespace skein::collector
