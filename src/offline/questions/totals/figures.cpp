#include "questions/totals/figures.hpp"

#include <algorithm>
#include <cmath>

#include "model/values.hpp"
#include "questions/report.hpp"

namespace skein::questions {

TotalsBuilder::TotalsBuilder(Report& report, const Catalog& catalog, bool folds_serials)
    : report_(report), catalog_(catalog), folds_serials_(folds_serials) {
  report_.processes.assign(catalog.processes.begin(), catalog.processes.end());
  std::stable_sort(report_.processes.begin(), report_.processes.end(),
                   [](const Process& a, const Process& b) {
                     return std::tie(a.start, a.pid) < std::tie(b.start, b.pid);
                   });
  for (const Thread& thread : catalog.threads) {
    report_.threads.push_back({thread, catalog.processes.at(thread.process).pid});
  }
}

void TotalsBuilder::add(const Parcel& parcel) {
  add_zones(parcel);
  for (const Mark& mark : parcel.marks) add(mark);
  for (const CounterSample& sample : parcel.counters) add(sample);
  for (const Gap& gap : parcel.gaps) add(gap);
  for (const AsyncZone& zone : parcel.async_zones) add(zone);
  for (const GpuRange& range : parcel.gpu_ranges) add(range);
  for (const Allocation& call : parcel.allocations) ++thread_row(call.thread).recorded;
  report_.totals.allocator_calls += parcel.allocations.size();
  report_.totals.links += parcel.links.size();
  for (const Request& request : parcel.requests) ++thread_row(request.thread).recorded;
  report_.totals.requests += parcel.requests.size();
  report_.totals.batches += parcel.request_batches.size();
}

void TotalsBuilder::finish(Findings& findings) {
  bool has_overflowed =
      zones_.has_overflowed() || async_zones_.has_overflowed() || counters_.has_overflowed();
  for (auto& [thread, zones] : zones_of_threads_) {
    report_.totals.zones += zones.count;
    thread_row(thread).recorded += zones.count;
    thread_row(thread).was_in = std::move(zones.was_in);
  }
  zones_.append_rows(report_.zones);
  async_zones_.append_rows(report_.async_zones);
  const auto append_kinds = [&](auto& by_kind, std::vector<TimeRow>& rows) {
    for (auto& [kind, totals] : by_kind) {
      totals.append_rows(rows, kind);
      has_overflowed |= totals.has_overflowed();
    }
  };
  append_kinds(gpu_ops_, report_.gpu_ops);
  append_kinds(gpu_ranges_, report_.gpu_ranges);
  for (auto* rows : {&report_.zones, &report_.async_zones, &report_.gpu_ops, &report_.gpu_ranges}) {
    sort_rows(*rows);
  }
  for (auto& [name, row] : counters_) report_.counters.emplace_back(row).name = name;
  std::sort(report_.counters.begin(), report_.counters.end(),
            [](const CounterRow& a, const CounterRow& b) { return a.name < b.name; });
  // Where the file could take no more, a zone may lack its end for that reason alone.
  const bool is_capped = std::ranges::any_of(
      findings.all(), [](const Finding& finding) { return finding.kind == "not_stored"; });
  for (ThreadRow& row : report_.threads) {
    if (is_capped && row.dropped > 0) row.was_in.clear();
  }

  findings.derive("too_many_names", has_overflowed ? 1 : 0,
                  "Past 50,000 names, or 16 MiB of them, the rest share the row (other names); put "
                  "what varies in an argument, not in the name.");
  find_busiest_zone();
}

void TotalsBuilder::find_busiest_zone() {
  double all = 0;
  const TimeRow* busiest = nullptr;
  for (const TimeRow& row : report_.zones) {
    if (profiler_zones_.contains(row.name)) continue;
    all += static_cast<double>(row.self);
    if (busiest == nullptr || row.self > busiest->self) busiest = &row;
  }
  if (busiest == nullptr || all <= 0) return;
  report_.busiest_zone = busiest->name;
  report_.busiest_share = static_cast<double>(busiest->self) / all;
}

ThreadRow& TotalsBuilder::thread_row(Key thread) {
  return report_.threads[catalog_.threads.index_of(thread)];
}

TimeTotals::Group& TotalsBuilder::group_in(TimeTotals& totals, std::string_view name) const {
  return folds_serials_ ? totals.group(with_serials_folded(name)) : totals.group(name);
}

void TotalsBuilder::add_zones(const Parcel& parcel) {
  for (const Site& site : parcel.sites) {
    if (role_of(site) == Role::profiler && profiler_zones_.size() < 1000)
      profiler_zones_.emplace(site.name);
  }
  std::vector<TimeTotals::Group*> groups(parcel.sites.size());
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    const uint64_t run = ++runs_;
    uint64_t count = 0;
    for (size_t i = 0; i < zones.size(); ++i) {
      // A parcel is larger than the nearer caches.
      __builtin_prefetch(&zones[std::min(i + 48, zones.size() - 1)]);
      const Zone& zone = zones[i];
      TimeTotals::Group*& group = groups[zone.site];
      if (group == nullptr) group = &group_in(zones_, parcel.sites[zone.site].name);
      const Nanos fresh = group->coverage.add(zone, run);
      if (zone.continues) continue;
      if (fresh != zone.duration) group->repeated += zone.duration - fresh;
      zones_.add(*group, zone.duration, zone.self, zone.unfinished);
      ++count;
    }
    ZonesOfThread& row = zones_of_threads_[thread];
    row.count += count;
    note_unfinished(parcel, row, zones);
  });
}

// What a thread was in at its end: its last outermost zone, if unfinished, and so on inwards.
void TotalsBuilder::note_unfinished(const Parcel& parcel, ZonesOfThread& row,
                                    std::span<const Zone> zones) {
  constexpr size_t max_depth = 64;
  constexpr size_t max_name_size = 256;
  row.was_in.clear();
  const auto outermost =
      std::find_if(zones.rbegin(), zones.rend(), [](const Zone& zone) { return zone.depth == 0; });
  if (outermost == zones.rend() || !outermost->unfinished) return;
  for (const Zone& zone : zones.last(outermost - zones.rbegin() + 1)) {
    if (zone.depth > row.was_in.size() || zone.depth >= max_depth) continue;
    row.was_in.resize(zone.depth);
    if (zone.unfinished)
      row.was_in.emplace_back(parcel.sites[zone.site].name.substr(0, max_name_size));
  }
}

void TotalsBuilder::add(const Mark& mark) {
  ++thread_row(mark.thread).recorded;
  Report::Totals& totals = report_.totals;
  if (mark.kind == MarkKind::frame) {
    constexpr size_t most_series = 32'000;
    ++totals.frame_marks;
    if (last_frames_.size() > most_series) return;
    const std::pair series(catalog_.threads.at(mark.thread).process, std::string(frames_of(mark)));
    Nanos& last = last_frames_.try_emplace(series, mark.time).first->second;
    totals.frames += mark.time > last ? 1 : 0;
    last = std::max(last, mark.time);
  } else {
    ++(mark.kind == MarkKind::message ? totals.messages : totals.marks);
  }
}

void TotalsBuilder::add(const CounterSample& sample) {
  if (sample.of_pool) return;
  if (sample.thread != 0) ++thread_row(sample.thread).recorded;
  ++report_.totals.counter_samples;
  CounterRow& row = counters_[sample.name];
  const double value = as_double(sample.value);
  const bool is_first = row.samples++ == 0;
  row.min = is_first ? value : std::fmin(row.min, value);
  row.max = is_first ? value : std::fmax(row.max, value);
  row.sum += value;
  row.first_time = is_first ? sample.time : std::min(row.first_time, sample.time);
  if (is_first || sample.time >= row.last_time) {
    row.last = value;
    row.last_time = sample.time;
  }
}

void TotalsBuilder::add(const AsyncZone& zone) {
  ++thread_row(zone.thread).recorded;
  ++report_.totals.async_zones;
  async_zones_.add(group_in(async_zones_, zone.site.name), zone.duration, 0, zone.unfinished);
}

void TotalsBuilder::add(const GpuOp& op) {
  ++report_.totals.gpu_ops;
  TimeTotals& totals = gpu_ops_[name_of(op.kind)];
  TimeTotals::Group& group = totals.group(op.name);
  totals.add(group, op.duration, 0, false);
  group.bytes += op.bytes;
}

void TotalsBuilder::add(const GpuRange& range) {
  if (range.kind == GpuRangeKind::submit) return;  // they have no names of the user's
  TimeTotals& totals = gpu_ranges_[name_of(range.kind)];
  TimeTotals::Group& group = totals.group(range.name);
  totals.add(group, range.duration, 0, range.unfinished);
  Coverage& coverage = range_coverage_[{&group, catalog_.queues.at(range.queue).device}];
  group.repeated += range.duration - coverage.add(range.start, range.end());
}

void TotalsBuilder::add(const Gap& gap) {
  constexpr size_t max_listed = 1000;
  if (gap.kind == GapKind::stalled) return;  // nothing is missing, and a finding has the sum
  report_.totals.dropped += gap.events;
  GapRow listed = {gap};
  if (gap.thread != 0) {
    ThreadRow& row = thread_row(gap.thread);
    if (gap.kind != GapKind::gpu_dropped) row.dropped += gap.events;
    listed.pid = row.pid;
    listed.tid = row.thread.tid;
  }
  // A long one of this kind is recorded piece by piece.
  for (size_t i = 0; gap.kind == GapKind::gpu_unwatched && i < report_.gaps.size(); ++i) {
    Gap& known = report_.gaps[i].gap;
    if (known.kind != gap.kind || report_.gaps[i].pid != listed.pid) continue;
    if (known.end() != gap.start && known.start != gap.end()) continue;
    known.start = std::min(known.start, gap.start);
    known.duration += gap.duration;
    return;
  }
  ++report_.totals.gaps;
  if (report_.gaps.size() < max_listed) report_.gaps.push_back(listed);
}

}  // namespace skein::questions
