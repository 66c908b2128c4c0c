#include "timeline/cut.hpp"

#include <algorithm>

#include "model/vocabulary.hpp"
#include "timeline/stretches.hpp"

namespace skein::timeline {
namespace {

void clip_all(auto& events, Window window) {
  size_t kept = 0;
  for (auto& event : events) {
    if (window.clip(event)) events[kept++] = event;
  }
  events.resize(kept);
}

void clip_samples(std::vector<CpuSample>& samples, Window window) {
  size_t kept = 0;
  for (const CpuSample& sample : samples) {
    if (is_stretch(sample)) {
      const TimeRange part = {std::max(stretch_of(sample).start, window.from),
                              std::min(sample.time, window.to)};
      if (part.start < part.end) samples[kept++] = part_of(sample, part);
    } else if (window.contains(sample.time)) {
      samples[kept++] = sample;
    }
  }
  samples.resize(kept);
}

void clip_waits(std::vector<CpuWait>& waits, Window window) {
  size_t kept = 0;
  for (const CpuWait& wait : waits) {
    if (CpuWait clipped = wait; window.clip(clipped))
      waits[kept++] = part_of(wait, stretch_of(clipped));
  }
  waits.resize(kept);
}

// keep(zone, index) may change the zone. A zone goes with its parent.
void filter_zones(Parcel& parcel, auto&& keep) {
  size_t index = 0;
  size_t kept = 0;
  for (ZoneRun& run : parcel.runs) {
    const size_t first_kept = kept;
    uint32_t deepest = 0;  // the depth of a child of the latest kept zone
    for (const size_t end = index + run.count; index < end; ++index) {
      Zone& zone = parcel.zones[index];
      if (zone.depth > deepest) continue;
      deepest = zone.depth;
      if (!keep(zone, index)) continue;
      ++deepest;
      parcel.zones[kept++] = zone;
    }
    run.count = static_cast<uint32_t>(kept - first_kept);
  }
  parcel.zones.resize(kept);
  std::erase_if(parcel.runs, [](const ZoneRun& run) { return run.count == 0; });
}

}  // namespace

void cut_to_window(Parcel& parcel, Window window) {
  filter_zones(parcel, [&](Zone& zone, size_t /*index*/) {
    if (!window.clip(zone)) return false;
    zone.elided = std::min(zone.elided, zone.duration);
    return true;
  });
  const auto is_outside = [&](const auto& event) { return !window.contains(event.time); };
  std::erase_if(parcel.marks, is_outside);
  std::erase_if(parcel.counters, is_outside);
  std::erase_if(parcel.clock_points, is_outside);
  clip_samples(parcel.cpu_samples, window);
  clip_waits(parcel.cpu_waits, window);
  clip_all(parcel.allocations, window);
  clip_all(parcel.gaps, window);
}

void NameCut::cut(Parcel& parcel) {
  fates_.clear();
  insides_.clear();
  parcel.for_each_run([&](Key thread, std::span<Zone> zones) { judge_run(parcel, thread, zones); });
  filter_zones(parcel, [&](Zone& zone, size_t index) {
    zone.elided += fates_[index].elided;
    return fates_[index].kept;
  });

  const auto is_outside = [&](const auto& event) { return !is_inside(event.thread, event.time); };
  std::erase_if(parcel.marks, is_outside);
  std::erase_if(parcel.counters, is_outside);
  std::erase_if(parcel.allocations,
                [&](const Allocation& call) { return !is_inside(call.thread, call.start); });
  std::erase_if(parcel.async_zones, [&](const AsyncZone& zone) {
    const bool is_wanted = is_called(zone.site.name, name_);
    has_matched_ |= is_wanted;
    return !is_wanted && !is_inside(zone.thread, zone.start);
  });
}

void NameCut::judge_run(const Parcel& parcel, Key thread, std::span<Zone> zones) {
  std::vector<Fate>& open = open_[thread];
  fates_.resize(fates_.size() + zones.size());
  const std::span<Fate> fates = std::span(fates_).last(zones.size());

  std::vector<size_t> path;  // the ancestors of the current zone
  const auto leave_to = [&](size_t depth) {
    while (path.size() > depth) {
      const size_t child = path.back();
      path.pop_back();
      if (path.empty()) break;
      Fate& parent = fates[path.back()];
      parent.kept |= fates[child].kept;
      if (!fates[child].kept && !zones[child].continues) parent.elided += zones[child].duration;
    }
  };
  for (size_t i = 0; i < zones.size(); ++i) {
    const Zone& zone = zones[i];
    leave_to(zone.depth);
    if (i < open.size() && open[i].id == zone.id) fates[i] = open[i];
    const bool has_inside_parent = !path.empty() && fates[path.back()].inside;
    fates[i].id = zone.id;
    fates[i].inside = has_inside_parent || is_called(parcel.sites[zone.site].name, name_);
    fates[i].kept |= fates[i].inside;
    if (fates[i].inside && !has_inside_parent) insides_[thread].push_back({zone.start, zone.end()});
    has_matched_ |= fates[i].inside;
    path.push_back(i);
  }
  leave_to(0);

  open.clear();
  for (size_t i = 0; i < zones.size(); ++i) {
    if (zones[i].continues) open.push_back(fates[i]);
  }
  if (open.empty()) open_.erase(thread);
}

bool NameCut::is_inside(Key thread, Nanos time) const {
  const auto known = insides_.find(thread);
  if (known == insides_.end()) return false;
  const std::vector<TimeRange>& ranges = known->second;
  const auto range = std::partition_point(ranges.begin(), ranges.end(),
                                          [&](TimeRange inside) { return inside.end < time; });
  return range != ranges.end() && range->start <= time;
}

}  // namespace skein::timeline
