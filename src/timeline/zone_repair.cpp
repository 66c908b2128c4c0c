#include "timeline/zone_repair.hpp"

#include <algorithm>

namespace skein::timeline {
namespace {

// A run in which the zones from `survivors` on end.
std::vector<Zone> closing_run(const OpenZones& open, size_t survivors, Batch& batch) {
  std::vector<Zone> run;
  for (size_t depth = 0; depth < open.size(); ++depth) {
    Zone& zone = run.emplace_back(open.restated(depth, batch));
    zone.continues = depth < survivors;
    zone.unfinished = !zone.continues;
  }
  return run;
}

}  // namespace

void ZoneRepair::repair(Batch& batch) {
  size_t first = 0;
  for (size_t index = 0; index < batch.runs.size(); first += batch.runs[index++].count) {
    const ZoneRun run = batch.runs[index];
    OpenZones& open = open_[run.thread];
    size_t survivors = 0;
    while (survivors < std::min<size_t>(open.size(), run.count) &&
           batch.zones[first + survivors].id == open[survivors].id) {
      ++survivors;
    }
    if (survivors < open.size()) {
      const std::vector<Zone> closing = closing_run(open, survivors, batch);
      batch.zones.insert(batch.zones.begin() + static_cast<std::ptrdiff_t>(first), closing.begin(),
                         closing.end());
      batch.runs.insert(batch.runs.begin() + static_cast<std::ptrdiff_t>(index++),
                        {run.thread, static_cast<uint32_t>(closing.size())});
      first += closing.size();
    }
    open.take_from(batch, std::span(batch.zones).subspan(first, run.count));
    if (open.size() == 0) open_.erase(run.thread);
  }
}

void ZoneRepair::close_all(const Catalog& catalog, const std::function<void(Batch&)>& pass_on) {
  Batch batch;
  for (const auto& [thread, open] : open_) {
    for (Zone& zone : closing_run(open, 0, batch)) {
      zone.duration = std::max(zone.end(), catalog.threads.at(thread).end) - zone.start;
      batch.zones.push_back(zone);
    }
    batch.runs.push_back({thread, static_cast<uint32_t>(open.size())});
    if (batch.is_full()) {
      pass_on(batch);
      batch.clear();
    }
  }
  pass_on(batch);
  open_.clear();
}

}  // namespace skein::timeline
