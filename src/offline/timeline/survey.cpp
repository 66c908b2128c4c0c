#include "timeline/survey.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "model/references.hpp"
#include "model/sample_rates.hpp"
#include "model/vocabulary.hpp"

namespace skein::timeline {
namespace {

void note_stacks(const Parcel& parcel, CallStacks& code) {
  for (const Module& module : parcel.modules) code.modules.state(module);
  for (const Stack& stack : parcel.stacks) code.stacks.state(stack);
  // Another trace, or the live buffers, may have it without names.
  for (const Frame& frame : parcel.frames) {
    if (!frame.function.empty() || !code.frames.contains(frame.key)) code.frames.state(frame);
  }
}

void note_allocating_zones(const Parcel& parcel, EnclosingZones::ByZone& zones) {
  constexpr size_t max_zones = 500'000;
  for (const Allocation& call : parcel.allocations) {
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

void note_references(const Parcel& parcel, AnchorIndex& anchors) {
  for (const GpuOp& op : parcel.gpu_ops) {
    anchors.want(op.launch_id);
    anchors.want(op.capture_id);
  }
  for (const GpuRange& range : parcel.gpu_ranges) anchors.want(range.launch_id);
  for (const BatchScope& scope : parcel.batch_scopes) anchors.want(scope.zone_id);
  for (const Link& link : parcel.links) {
    anchors.want(link.from_id);
    anchors.want(link.to_id);
  }
}

bool is_plain(const Parcel& parcel) {
  const auto is_plain_site = [](const Site& site) {
    const Role role = role_of(site);
    return (role == Role::zone || role == Role::lock_wait) && !is_called(site.name, training_step);
  };
  return parcel.queues.empty() && parcel.links.empty() &&
         std::ranges::none_of(parcel.cpu_samples, is_dense) &&
         std::ranges::count(parcel.marks, MarkKind::frame, &Mark::kind) == 0 &&
         std::ranges::all_of(parcel.sites, is_plain_site);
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
void move_timeless(std::vector<PlacedFeed>& feeds) {
  const auto has_times = [](const PlacedFeed& each) {
    return each.info.start != 0 || each.info.end != 0;
  };
  const auto timed = std::ranges::find_if(feeds, has_times);
  for (PlacedFeed& feed : feeds) {
    if (timed != feeds.end() && !has_times(feed) && feed.info.id_limit <= 1)
      feed.info.start = feed.info.end = timed->info.start;
  }
}

TraceInfo joined(const std::vector<PlacedFeed>& feeds) {
  TraceInfo all = feeds[0].info;
  for (const PlacedFeed& feed : std::span(feeds).subspan(1)) {
    const TraceInfo& info = feed.info;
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

void note_entities(const Parcel& parcel, Catalog& catalog) {
  for (const Process& process : parcel.processes) catalog.processes.state(process);
  for (const Thread& thread : parcel.threads) catalog.threads.state(thread);
  for (const Queue& queue : parcel.queues) catalog.queues.state(queue);
  for (const Definition& definition : parcel.definitions) catalog.definitions.state(definition);
  for (const Device& device : parcel.devices) {
    const Nanos clock_error = catalog.devices[device.key].clock_error;
    catalog.devices.state(device);
    catalog.devices[device.key].clock_error = std::max(clock_error, device.clock_error);
  }
  for (const ClockPoint& point : parcel.clock_points) {
    Nanos& error = catalog.devices[point.device].clock_error;
    error = std::max(error, point.error);
  }
  // Whatever a feed failed to describe is still there, without a name.
  for_each_reference(
      parcel, [&](Key key) { catalog.threads[key]; }, [&](Key key) { catalog.queues[key]; },
      [&](Key key) { catalog.devices[key]; }, [&](Key key) { catalog.processes[key]; });
  note_stacks(parcel, catalog.code);
}

Survey survey(std::span<const std::unique_ptr<Feed>> feeds, Findings& findings,
              const std::function<void(double)>& progress) {
  Survey result;
  Placer placer;
  bool is_all_plain = true;
  for (const std::unique_ptr<Feed>& feed : feeds) {
    // A feed tells its extent last, and only one that is merged needs it sooner.
    const Placement placement = feeds.size() == 1 ? Placement() : placer.place(*feed);
    const auto feeds_done = static_cast<double>(result.feeds.size());
    PlacedFeed& placed = result.feeds.emplace_back(PlacedFeed{feed.get(), placement});
    bool has_shown_sites = false;
    feed->read(Feed::Detail::outline, [&](Parcel& parcel, double done) {
      placement.apply(parcel);
      if (!parcel.info.empty()) placed.info = parcel.info.back();
      note_entities(parcel, result.catalog);
      has_shown_sites |= !parcel.sites.empty();
      is_all_plain = is_all_plain && is_plain(parcel);
      note_references(parcel, result.anchors);
      note_allocating_zones(parcel, result.allocating_zones);
      result.samples += parcel.cpu_samples.size() + parcel.cpu_waits.size();
      progress((feeds_done + done) / static_cast<double>(feeds.size()));
    });
    is_all_plain &= has_shown_sites;
  }
  result.catalog.has_only_plain_zones = is_all_plain;
  complete_entities(result.catalog);
  findings.derive("unnamed_frames", result.catalog.code.name_by_offsets(),
                  "Frames show as offsets. Their file was gone, or the trace was full or had not "
                  "been finished when their names were found.");
  move_timeless(result.feeds);
  result.catalog.info = joined(result.feeds);
  result.anchors.seal();
  describe_alignments(placer.alignments, findings);
  result.catalog.alignments = std::move(placer.alignments);
  return result;
}

}  // namespace skein::timeline
