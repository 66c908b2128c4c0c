#include "timeline/zone_repair.hpp"

#include <algorithm>

namespace skein::timeline {
namespace {

// A run in which the zones from `survivors` on end.
std::vector<Zone> closing_run(const OpenZones& open, size_t survivors, Parcel& parcel) {
  std::vector<Zone> run;
  for (size_t depth = 0; depth < open.size(); ++depth) {
    Zone& zone = run.emplace_back(open.restated(depth, parcel));
    zone.continues = depth < survivors;
    zone.unfinished = !zone.continues;
  }
  return run;
}

}  // namespace

void ZoneRepair::repair(Parcel& parcel) {
  size_t first = 0;
  for (size_t index = 0; index < parcel.runs.size(); first += parcel.runs[index++].count) {
    const ZoneRun run = parcel.runs[index];
    OpenZones& open = open_[run.thread];
    size_t survivors = 0;
    while (survivors < std::min<size_t>(open.size(), run.count) &&
           parcel.zones[first + survivors].id == open[survivors].id) {
      ++survivors;
    }
    if (survivors < open.size()) {
      const std::vector<Zone> closing = closing_run(open, survivors, parcel);
      parcel.zones.insert(parcel.zones.begin() + static_cast<std::ptrdiff_t>(first),
                          closing.begin(), closing.end());
      parcel.runs.insert(parcel.runs.begin() + static_cast<std::ptrdiff_t>(index++),
                         {run.thread, static_cast<uint32_t>(closing.size())});
      first += closing.size();
    }
    open.take_from(parcel, std::span(parcel.zones).subspan(first, run.count));
    if (open.size() == 0) open_.erase(run.thread);
  }
}

void ZoneRepair::close_all(const Catalog& catalog, const std::function<void(Parcel&)>& pass_on) {
  Parcel parcel;
  for (const auto& [thread, open] : open_) {
    for (Zone& zone : closing_run(open, 0, parcel)) {
      zone.duration = std::max(zone.end(), catalog.threads.at(thread).end) - zone.start;
      parcel.zones.push_back(zone);
    }
    parcel.runs.push_back({thread, static_cast<uint32_t>(open.size())});
    if (parcel.is_full()) {
      pass_on(parcel);
      parcel.clear();
    }
  }
  pass_on(parcel);
  open_.clear();
}

}  // namespace skein::timeline
