#include "analysis/report.hpp"
#include "model/values.hpp"

#include <algorithm>
#include <cmath>

namespace skein::analysis {

uint64_t Report::busy_time() const {
  uint64_t sum = 0;
  for (const DeviceRow& row : devices) sum += row.busy;
  return sum;
}

void ReportBuilder::begin(const Catalog& catalog) {
  catalog_ = &catalog;
  report_.info = catalog.info;
  report_.alignments = catalog.alignments;
  if (!options_.selection.process && !options_.selection.rank) ranks_.emplace(catalog);
  // It doubles the cost of a zone, and would find nothing in a trace that has only plain ones.
  if (options_.investigates && (!catalog.has_only_plain_zones || options_.step_zone)) {
    investigation_.emplace(
        catalog, with_numbers_folded(options_.step_zone.value_or(std::string(training_step))),
        options_.keeps_shapes, options_.selection.within);
  }
  report_.processes.assign(catalog.processes.begin(), catalog.processes.end());
  std::stable_sort(report_.processes.begin(), report_.processes.end(),
                   [](const Process& a, const Process& b) {
                     return std::tie(a.start, a.pid) < std::tie(b.start, b.pid);
                   });
  for (const Thread& thread : catalog.threads) {
    report_.threads.push_back({thread, catalog.processes.at(thread.process).pid});
  }
}

void ReportBuilder::write(const Batch& batch) {
  add_zones(batch);
  if (options_.follows_hta) hta_.note_steps(batch);
  if (investigation_) investigation_->add(batch);
  if (ranks_) ranks_->add(batch);
  for (const Mark& mark : batch.marks) add(mark);
  for (const CounterSample& sample : batch.counters) add(sample);
  for (const Gap& gap : batch.gaps) add(gap);
  for (const AsyncZone& zone : batch.async_zones) add(zone);
  for (const GpuOp& op : batch.gpu_ops) add(op);
  for (const GpuRange& range : batch.gpu_ranges) add(range);
  for (const Allocation& call : batch.allocations) ++thread_row(call.thread).recorded;
  report_.totals.allocator_calls += batch.allocations.size();
  report_.totals.links += batch.links.size();
  for (const Request& request : batch.requests) ++thread_row(request.thread).recorded;
  report_.totals.requests += batch.requests.size();
  report_.totals.batches += batch.request_batches.size();
  requests_.add(batch, *catalog_);
  memory_.add(batch, *catalog_);
  samples_.add(batch);
}

void ReportBuilder::finish(Findings& findings) {
  bool has_overflowed =
      zones_.has_overflowed() || async_zones_.has_overflowed() || counters_.has_overflowed();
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
  report_.devices = devices_.rows(*catalog_);
  report_.requests = requests_.finish(findings);
  report_.memory = memory_.finish(*catalog_);
  report_.samples = samples_.finish(*catalog_);
  // Where the file could take no more, a zone may lack its end for that reason alone.
  const bool is_capped = std::ranges::any_of(
      findings.all(), [](const Finding& finding) { return finding.kind == "not_stored"; });
  for (ThreadRow& row : report_.threads) {
    if (is_capped && row.dropped > 0) row.was_in.clear();
  }

  findings.derive("too_many_names", has_overflowed ? 1 : 0,
                  "Past 50,000 names, or 16 MiB of them, the rest share the row (other names); put "
                  "what varies in an argument, not in the name.");
  if (investigation_) report_.evidence = investigation_->finish();
  if (ranks_) report_.ranks = ranks_->finish(findings);
  report_.findings = findings.all();
  drop_other_processes();
  find_locks();
  find_busiest_zone();
  report_.causes = diagnose(report_, options_.selection.within);
}

void ReportBuilder::drop_other_processes() {
  const timeline::Selection& selection = options_.selection;
  if (!selection.process && !selection.rank) return;
  std::erase_if(report_.processes, [&](const Process& process) { return !selection.has(process); });
  std::erase_if(report_.threads, [&](const ThreadRow& row) {
    return !selection.has(catalog_->processes.at(row.thread.process));
  });
  std::erase_if(report_.devices, [](const DeviceRow& row) { return row.operations == 0; });
  report_.alignments.clear();
}

void ReportBuilder::find_locks() {
  std::map<std::string_view, const TimeRow*> holds;
  for (const TimeRow& row : report_.async_zones) {
    if (row.name.starts_with(lock_hold_prefix))
      holds[std::string_view(row.name).substr(lock_hold_prefix.size())] = &row;
  }
  for (const TimeRow& row : report_.zones) {
    if (!row.name.starts_with(lock_wait_prefix)) continue;
    const std::string name = row.name.substr(lock_wait_prefix.size());
    if (const auto held = holds.find(name); held != holds.end())
      report_.locks.push_back({name, row, *held->second});
  }
}

void ReportBuilder::find_busiest_zone() {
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

ThreadRow& ReportBuilder::thread_row(Key thread) {
  return report_.threads[catalog_->threads.index_of(thread)];
}

TimeTotals::Group& ReportBuilder::group_in(TimeTotals& totals, std::string_view name) const {
  return options_.folds_serials ? totals.group(with_serials_folded(name)) : totals.group(name);
}

void ReportBuilder::add_zones(const Batch& batch) {
  for (const Site& site : batch.sites) {
    if (role_of(site) == Role::profiler && profiler_zones_.size() < 1000)
      profiler_zones_.emplace(site.name);
  }
  std::vector<TimeTotals::Group*> groups(batch.sites.size());
  batch.for_each_run([&](Key thread, std::span<const Zone> zones) {
    const uint64_t run = ++runs_;
    uint64_t count = 0;
    for (size_t i = 0; i < zones.size(); ++i) {
      // A batch is larger than the nearer caches.
      __builtin_prefetch(&zones[std::min(i + 48, zones.size() - 1)]);
      const Zone& zone = zones[i];
      TimeTotals::Group*& group = groups[zone.site];
      if (group == nullptr) group = &group_in(zones_, batch.sites[zone.site].name);
      const Nanos fresh = group->coverage.add(zone, run);
      if (zone.continues) continue;
      group->repeated += zone.duration - fresh;
      zones_.add(*group, zone.duration, zone.self, zone.unfinished);
      ++count;
    }
    ThreadRow& row = thread_row(thread);
    row.recorded += count;
    report_.totals.zones += count;
    note_unfinished(batch, row, zones);
  });
}

// What a thread was in at its end: its last outermost zone, if unfinished, and so on inwards.
void ReportBuilder::note_unfinished(const Batch& batch, ThreadRow& row,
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
      row.was_in.emplace_back(batch.sites[zone.site].name.substr(0, max_name_size));
  }
}

void ReportBuilder::add(const Mark& mark) {
  ++thread_row(mark.thread).recorded;
  Report::Totals& totals = report_.totals;
  if (mark.kind == MarkKind::frame) {
    ++totals.frames;
  } else {
    ++(mark.kind == MarkKind::message ? totals.messages : totals.marks);
  }
}

void ReportBuilder::add(const CounterSample& sample) {
  if (sample.of_pool) return;
  if (sample.thread != 0) ++thread_row(sample.thread).recorded;
  ++report_.totals.counter_samples;
  CounterRow& row = counters_[sample.name];
  const double value = as_double(sample.value);
  const bool is_first = row.samples++ == 0;
  row.min = is_first ? value : std::fmin(row.min, value);
  row.max = is_first ? value : std::fmax(row.max, value);
  if (is_first || sample.time >= row.last_time) {
    row.last = value;
    row.last_time = sample.time;
  }
}

void ReportBuilder::add(const AsyncZone& zone) {
  ++thread_row(zone.thread).recorded;
  ++report_.totals.async_zones;
  async_zones_.add(group_in(async_zones_, zone.site.name), zone.duration, 0, zone.unfinished);
}

void ReportBuilder::add(GpuOp op) {
  if (options_.follows_hta && !hta_.adapt(op, *catalog_)) return;
  ++report_.totals.gpu_ops;
  TimeTotals& totals = gpu_ops_[name_of(op.kind)];
  TimeTotals::Group& group = totals.group(op.name);
  totals.add(group, op.duration, 0, false);
  group.bytes += op.bytes;
  const Key device = catalog_->queues.at(op.queue).device;
  const DeviceUse::Pause before = devices_.add(device, op);
  if (investigation_) devices_.doubt(device, investigation_->add(op, before));
}

void ReportBuilder::add(const GpuRange& range) {
  if (range.kind == GpuRangeKind::submit) return;  // they have no names of the user's
  TimeTotals& totals = gpu_ranges_[name_of(range.kind)];
  TimeTotals::Group& group = totals.group(range.name);
  totals.add(group, range.duration, 0, range.unfinished);
  Coverage& coverage = range_coverage_[{&group, catalog_->queues.at(range.queue).device}];
  group.repeated += range.duration - coverage.add(range.start, range.end());
}

void ReportBuilder::add(const Gap& gap) {
  constexpr size_t max_listed = 1000;
  if (gap.kind == GapKind::stalled) return;  // nothing is missing, and a finding has the sum
  report_.totals.dropped += gap.events;
  devices_.add(gap);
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

}  // namespace skein::analysis
