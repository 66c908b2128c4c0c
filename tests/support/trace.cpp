#include "support/trace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/formats.hpp"
#include "support/machine_notes.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

class Loader final : public Sink {
 public:
  explicit Loader(Trace& trace) : trace_(trace) {}

  void begin(const Catalog& catalog) override { trace_.catalog = catalog; }

  void write(const Parcel& parcel) override {
    Parcel& kept = trace_.events;
    std::vector<Site> sites;
    sites.reserve(parcel.sites.size());
    for (const Site& site : parcel.sites) sites.push_back(kept.keep(site));
    parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
      for (const Zone& zone : zones) {
        if (zone.continues) continue;
        trace_.zones.push_back({zone, thread, sites[zone.site], kept.keep(parcel.args_of(zone))});
      }
    });
    copy(parcel.async_zones, kept.async_zones);
    copy(parcel.marks, kept.marks);
    copy(parcel.counters, kept.counters);
    copy(parcel.gpu_ops, kept.gpu_ops);
    copy(parcel.gpu_ranges, kept.gpu_ranges);
    copy(parcel.links, kept.links);
    copy(parcel.clock_points, kept.clock_points);
    copy(parcel.gaps, kept.gaps);
    copy(parcel.allocations, kept.allocations);
    copy(parcel.request_arrows, kept.request_arrows);
    for (const Request& request : parcel.requests)
      kept.requests.push_back(copy_to(kept.arena, request));
    for (const RequestBatch& each : parcel.request_batches)
      kept.request_batches.push_back(copy_to(kept.arena, each));
  }

  void finish(Findings& findings) override {
    trace_.findings = findings.all();
    const auto is_measured = [](const CounterSample& sample) {
      return sample.name == cpu_counter || sample.name == resident_counter ||
             sample.name.starts_with(live_bytes_prefix);
    };
    std::ranges::copy_if(trace_.events.counters, std::back_inserter(trace_.measured_counters),
                         is_measured);
    std::erase_if(trace_.events.counters, is_measured);
    std::stable_sort(trace_.zones.begin(), trace_.zones.end(), [](const Zone& a, const Zone& b) {
      return std::tie(a.start, a.id) < std::tie(b.start, b.id);
    });
  }

 private:
  template <class Event>
  void copy(const std::vector<Event>& from, std::vector<Event>& to) {
    Parcel& kept = trace_.events;
    for (Event event : from) {
      if constexpr (requires { event.name; }) event.name = kept.keep(event.name);
      if constexpr (requires { event.pool; }) event.pool = kept.keep(event.pool);
      if constexpr (requires { event.site; }) event.site = kept.keep(event.site);
      if constexpr (requires { event.args; }) event.args = kept.keep(event.args);
      if constexpr (requires { event.value; }) event.value = kept.keep(event.value);
      to.push_back(event);
    }
  }

  Trace& trace_;
};

}  // namespace

std::vector<ZoneRow> Trace::zones_named(std::string_view name) const {
  std::vector<ZoneRow> named;
  std::copy_if(zones.begin(), zones.end(), std::back_inserter(named),
               [&](const ZoneRow& zone) { return zone.where.name == name; });
  return named;
}

uint64_t Trace::count_of(std::string_view finding_kind) const {
  uint64_t count = 0;
  for (const Finding& finding : findings) count += finding.kind == finding_kind ? finding.count : 0;
  return count;
}

std::vector<std::string> Trace::finding_lines() const {
  std::vector<std::string> lines;
  lines.reserve(findings.size());
  for (const Finding& finding : findings) lines.push_back(finding.kind + ": " + finding.detail);
  return lines;
}

Trace load_trace(std::span<const std::unique_ptr<Feed>> feeds,
                 const timeline::Selection& selection) {
  Trace trace;
  Loader loader(trace);
  timeline::replay(feeds, selection, loader);
  drop_machine_notes(trace.findings);
  return trace;
}

Trace load_trace(const std::string& path, const timeline::Selection& selection) {
  const std::unique_ptr<Feed> feed = io::open_trace(path);
  return load_trace({&feed, 1}, selection);
}

Trace load_traces(const Words& paths) {
  std::vector<std::unique_ptr<Feed>> feeds;
  feeds.reserve(paths.size());
  for (const std::string& path : paths) feeds.push_back(io::open_trace(path));
  return load_trace(feeds);
}

Recording record(const Words& command, const Words& options) {
  const Scratch scratch;
  const std::string path = scratch / "trace.skein";
  Outcome outcome =
      run(Words{skein_path(), "record", "-o", path} + options + Words{"--"} + command);
  return {std::move(outcome), load_trace(path)};
}

std::string describe(Args args) {
  std::string text;
  for (const Arg& arg : args) {
    if (!text.empty()) text += ' ';
    std::visit([&](const auto& value) { text += fmt::format("{}={}", arg.key, value); }, arg.value);
  }
  return text;
}

}  // namespace skein::test
