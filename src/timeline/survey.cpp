#include "timeline/survey.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "model/references.hpp"
#include "model/vocabulary.hpp"

namespace skein::timeline {
namespace {

void note_entities(const Batch& batch, Catalog& catalog) {
  for (const Process& process : batch.processes) catalog.processes.state(process);
  for (const Thread& thread : batch.threads) catalog.threads.state(thread);
  for (const Queue& queue : batch.queues) catalog.queues.state(queue);
  for (const Definition& definition : batch.definitions) catalog.definitions.state(definition);
  for (const Device& device : batch.devices) {
    const Nanos clock_error = catalog.devices[device.key].clock_error;
    catalog.devices.state(device);
    catalog.devices[device.key].clock_error = std::max(clock_error, device.clock_error);
  }
  for (const ClockPoint& point : batch.clock_points) {
    Nanos& error = catalog.devices[point.device].clock_error;
    error = std::max(error, point.error);
  }
  // Whatever a source failed to describe is still there, without a name.
  for_each_reference(
      batch, [&](Key key) { catalog.threads[key]; }, [&](Key key) { catalog.queues[key]; },
      [&](Key key) { catalog.devices[key]; }, [&](Key key) { catalog.processes[key]; });
}

void note_stacks(const Batch& batch, CallStacks& code) {
  for (const Module& module : batch.modules) code.modules.state(module);
  for (const Stack& stack : batch.stacks) code.stacks.state(stack);
  // Another trace, or the live buffers, may have it without names.
  for (const Frame& frame : batch.frames) {
    if (!frame.function.empty() || !code.frames.contains(frame.key)) code.frames.state(frame);
  }
}

void note_allocating_zones(const Batch& batch, EnclosingZones::ByZone& zones) {
  constexpr size_t max_zones = 500'000;
  for (const Allocation& call : batch.allocations) {
    if (call.zone_id != 0 && zones.size() < max_zones) zones[call.zone_id] = {call.zone_id};
  }
}

void complete_entities(Catalog& catalog) {
  for (const Thread& thread : catalog.threads) catalog.processes[thread.process];
  for (const Queue& queue : catalog.queues) {
    catalog.processes[queue.process];
    catalog.devices[queue.device];
  }
}

void note_references(const Batch& batch, AnchorIndex& anchors) {
  for (const GpuOp& op : batch.gpu_ops) anchors.want(op.launch_id);
  for (const GpuRange& range : batch.gpu_ranges) anchors.want(range.launch_id);
  for (const BatchScope& scope : batch.batch_scopes) anchors.want(scope.zone_id);
  for (const Link& link : batch.links) {
    anchors.want(link.from_id);
    anchors.want(link.to_id);
  }
}

bool is_plain(const Batch& batch) {
  const auto is_plain_site = [](const Site& site) {
    const Role role = role_of(site);
    return (role == Role::zone || role == Role::lock_wait) && !is_called(site.name, training_step);
  };
  return batch.queues.empty() && batch.links.empty() && batch.cpu_samples.empty() &&
         std::ranges::count(batch.marks, MarkKind::frame, &Mark::kind) == 0 &&
         std::ranges::all_of(batch.sites, is_plain_site);
}

// So that a merged file still tells.
void describe_alignments(std::span<const Alignment> alignments, Findings& findings) {
  Nanos error = 0;
  for (const Alignment& each : alignments) error = std::max(error, each.error.value_or(0));
  const auto count = [&](std::string_view method) {
    return std::ranges::count(alignments, method, &Alignment::method);
  };
  findings.add("aligned_by_wall_clock", count("wall_clock"),
               "Traces from other hosts or boots were placed by their wall clocks, and line up "
               "only as well as those agree.");
  findings.add("aligned_by_collectives", count("collectives"),
               "Ranks were placed by the collectives that they share, to within " +
                   format_duration(error) + " at the start of the trace.");
  findings.add(
      "unaligned",
      std::ranges::count_if(
          alignments, [](const Alignment& each) { return each.method == "nothing" && each.rank; }),
      "Ranks have no date and share no collective that bounds their clocks, so their times are "
      "taken as they are.");
}

// A file without events has no times, and must not stretch the others back to zero.
void move_timeless(std::vector<PlacedSource>& sources) {
  const auto has_times = [](const PlacedSource& each) {
    return each.info.start != 0 || each.info.end != 0;
  };
  const auto timed = std::ranges::find_if(sources, has_times);
  for (PlacedSource& source : sources) {
    if (timed != sources.end() && !has_times(source) && source.info.id_limit <= 1)
      source.info.start = source.info.end = timed->info.start;
  }
}

TraceInfo joined(const std::vector<PlacedSource>& sources) {
  TraceInfo all = sources[0].info;
  for (const PlacedSource& source : std::span(sources).subspan(1)) {
    const TraceInfo& info = source.info;
    const bool had_date = all.has_date();
    all.start = std::min(all.start, info.start);
    all.end = std::max(all.end, info.end);
    all.id_limit += info.id_limit;
    all.windowed |= info.windowed;
    if (!had_date && all.host.empty() && all.command.empty()) {
      std::tie(all.unix_offset, all.host, all.command) =
          std::tie(info.unix_offset, info.host, info.command);
    } else if (info.has_date() || !info.host.empty() || !info.command.empty()) {
      if (info.host != all.host) all.host.clear();
      if (info.command != all.command) all.command.clear();
    }
    if (info.state != TraceState::closed) all.state = info.state;
  }
  return all;
}

}  // namespace

Survey survey(std::span<const std::unique_ptr<Source>> sources, Findings& findings,
              const std::function<void(double)>& progress) {
  Survey result;
  Placer placer;
  bool is_all_plain = true;
  for (const std::unique_ptr<Source>& source : sources) {
    // A source tells its extent last, and only one that is merged needs it sooner.
    const Placement placement = sources.size() == 1 ? Placement() : placer.place(*source);
    const auto sources_done = static_cast<double>(result.sources.size());
    PlacedSource& placed = result.sources.emplace_back(PlacedSource{source.get(), placement});
    bool has_shown_sites = false;
    source->read(Source::Detail::outline, [&](Batch& batch, double done) {
      placement.apply(batch);
      if (!batch.info.empty()) placed.info = batch.info.back();
      note_entities(batch, result.catalog);
      has_shown_sites |= !batch.sites.empty();
      is_all_plain = is_all_plain && is_plain(batch);
      note_stacks(batch, result.catalog.code);
      note_references(batch, result.anchors);
      note_allocating_zones(batch, result.allocating_zones);
      result.samples += batch.cpu_samples.size() + batch.cpu_waits.size();
      progress((sources_done + done) / static_cast<double>(sources.size()));
    });
    is_all_plain &= has_shown_sites;
  }
  result.catalog.has_only_plain_zones = is_all_plain;
  complete_entities(result.catalog);
  findings.derive("unnamed_frames", result.catalog.code.name_by_offsets(),
                  "Frames show as offsets. Their file was gone, or the trace was full or had not "
                  "been finished when their names were found.");
  move_timeless(result.sources);
  result.catalog.info = joined(result.sources);
  result.anchors.seal();
  describe_alignments(placer.alignments, findings);
  result.catalog.alignments = std::move(placer.alignments);
  return result;
}

}  // namespace skein::timeline
