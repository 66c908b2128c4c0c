// Export, then import: holds each format to its column of the table in docs/formats/formats.md.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/tuple.hpp"
#include "formats/judges.hpp"
#include "model/values.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using Aspect = std::function<void(const Trace&, Rows&)>;

template <class... Field>
void add(Rows& rows, const Field&... field) {
  std::string& row = rows.emplace_back();
  ((row += fmt::format("{}|", field)), ...);
}

// Apart from those that rocpd adds for its columns.
std::string own_args(Args args) {
  std::vector<Arg> own(args.begin(), args.end());
  std::erase_if(own, [](const Arg& arg) { return arg.key == "dispatch_id"; });
  return describe(own);
}

std::string thread_of(const Trace& trace, Key key) {
  const Thread& thread = trace.catalog.threads.at(key);
  const Process& process = trace.catalog.processes.at(thread.process);
  return fmt::format("{} {} {} {}", process.pid, process.name, thread.tid, thread.name);
}

void zones(const Trace& trace, Rows& rows) {
  for (const ZoneRow& z : trace.zones)
    add(rows, thread_of(trace, z.thread), z.where.name, z.where.category, z.start, z.duration,
        z.unfinished);
}

void self_time(const Trace& trace, Rows& rows) {
  std::map<EventId, const ZoneRow*> by_id;
  for (const ZoneRow& zone : trace.zones) by_id[zone.id] = &zone;
  std::map<std::string, Nanos> sums;
  for (const ZoneRow& zone : trace.zones) {
    std::string stack;
    for (const ZoneRow* frame = &zone; frame != nullptr; frame = by_id[frame->parent])
      stack += frame->where.name;
    if (zone.self > 0) sums[stack] += zone.self;
  }
  for (const auto& [stack, ns] : sums) add(rows, stack, ns);
}

void empty_zones(const Trace& trace, Rows& rows) {
  for (const ZoneRow& z : trace.zones) add(rows, z.where.name, z.start, z.duration, z.depth);
}

void other_events(const Trace& trace, Rows& rows) {
  const Parcel& events = trace.events;
  for (const AsyncZone& z : events.async_zones)
    add(rows, z.site.name, z.start, z.duration, z.unfinished);
  for (const Mark& m : events.marks)
    add(rows, thread_of(trace, m.thread), name_of(m.kind), m.site.name, m.site.category, m.time);
  for (const CounterSample& c : events.counters) add(rows, c.name, c.time, as_double(c.value));
  for (const Allocation& a : events.allocations)
    add(rows, thread_of(trace, a.thread), name_of(a.kind), a.pool, a.start, a.duration, a.address,
        a.bytes);
  for (const Gap& g : events.gaps) add(rows, name_of(g.kind), g.start, g.duration, g.events);
}

void gpu_work(const Trace& trace, Rows& rows) {
  std::map<Key, Nanos> queues;  // tells them apart by their work
  for (const GpuOp& op : trace.events.gpu_ops) {
    const Device& device = trace.catalog.devices.at(trace.catalog.queues.at(op.queue).device);
    add(rows, name_of(op.kind), op.name, op.start, op.duration, op.bytes, device.name, device.api);
    queues[op.queue] += op.duration;
  }
  for (const auto& [key, ns] : queues) add(rows, ns);
  for (const GpuRange& r : trace.events.gpu_ranges)
    add(rows, name_of(r.kind), r.name, r.start, r.duration, r.unfinished);
}

void arguments(const Trace& trace, Rows& rows) {
  for (const ZoneRow& z : trace.zones) add(rows, z.start, own_args(z.arguments));
  for_each(Parcel::tables(trace.events), [&](const auto& table) {
    for (const auto& event : table) {
      if constexpr (requires { event.args; }) add(rows, own_args(event.args));
    }
  });
}

void arrow_times(const Trace& trace, Rows& rows) {
  for (const GpuOp& op : trace.events.gpu_ops) add(rows, op.start, op.launch.start);
  for (const Link& link : trace.events.links) add(rows, link.from.start, link.to.start);
}

void arrow_ends(const Trace& trace, Rows& rows) {
  const auto end = [&](const Anchor& a) {
    return fmt::format("{} {} {} {}", static_cast<int>(a.kind), thread_of(trace, a.thread), a.start,
                       a.duration);
  };
  for (const GpuOp& op : trace.events.gpu_ops) add(rows, op.start, end(op.launch));
  for (const Link& link : trace.events.links) add(rows, end(link.from), end(link.to));
}

void locations(const Trace& trace, Rows& rows) {
  for (const ZoneRow& z : trace.zones)
    add(rows, z.start, z.where.function, z.where.file, z.where.line);
}

void owners(const Trace& trace, Rows& rows) {
  for (const AsyncZone& z : trace.events.async_zones)
    add(rows, z.start, thread_of(trace, z.thread));
  for (const CounterSample& c : trace.events.counters)
    add(rows, c.time, thread_of(trace, c.thread));
  for (const Gap& gap : trace.events.gaps) add(rows, gap.start, thread_of(trace, gap.thread));
  for (const GpuRange& range : trace.events.gpu_ranges) add(rows, range.start, range.launch_id);
}

void processes(const Trace& trace, Rows& rows) {
  for (const Process& p : trace.catalog.processes)
    add(rows, p.pid, p.parent_pid, p.command, name_of(p.ending), p.status);
}

void ids(const Trace& trace, Rows& rows) {
  for (const ZoneRow& z : trace.zones) add(rows, z.id, z.start);
  for (const Mark& mark : trace.events.marks) add(rows, mark.id, mark.time);
}

void whole_trace(const Trace& trace, Rows& rows) {
  const TraceInfo& info = trace.catalog.info;
  add(rows, info.host, info.command, info.start, info.end, info.unix_offset);
  for (const std::string& line : trace.finding_lines()) add(rows, line);
}

// By how their row of the table begins.
const std::map<std::string, Aspect> aspects = {{"Self time", self_time},
                                               {"Zones", zones},
                                               {"Async zones", other_events},
                                               {"GPU operations", gpu_work},
                                               {"Arguments", arguments},
                                               {"Host", whole_trace},
                                               {"Times at which", arrow_times},
                                               {"The very events", arrow_ends},
                                               {"Source locations", locations},
                                               {"Depth of empty", empty_zones},
                                               {"Thread of", owners},
                                               {"Parents", processes},
                                               {"Ids", ids}};

// The row's cells for chrome, perfetto, rocpd, ctf and folded.
Rows promises_for(const std::string& aspect) {
  for (std::string line : lines_of(read_file(in_source("docs/formats/formats.md")))) {
    if (!line.starts_with("| " + aspect)) continue;
    std::erase(line, ' ');
    std::ranges::replace(line, '|', '\n');
    const Rows cells = lines_of(line);
    return {cells.begin() + 2, cells.end()};
  }
  throw std::runtime_error("the table has no row " + aspect);
}

class RoundTrip : public ::testing::TestWithParam<uint32_t> {};

TEST_P(RoundTrip, KeepsWhatTheDocsPromise) {
  const Scratch scratch;
  Sketch sketch = random_sketch(GetParam());
  sketch.info.unix_offset = 1'700'000'000'123'456'789;
  sketch.parcel().findings.push_back({"example", 3, "Of the recording: kept."});
  sketch.save(scratch / "t.skein");
  const Trace before = load_trace(scratch / "t.skein");

  const Rows formats = {"chrome", "perfetto", "rocpd", "ctf", "folded"};
  for (size_t column = 0; column < formats.size(); ++column) {
    convert(scratch / "t.skein", scratch / formats[column], formats[column]);
    const Trace after = load_trace(scratch / formats[column]);
    for (const auto& [name, aspect] : aspects) {
      if (promises_for(name).at(column) != "yes") continue;
      Rows expected;
      Rows found;
      aspect(before, expected);
      aspect(after, found);
      std::ranges::sort(expected);
      std::ranges::sort(found);
      EXPECT_FALSE(expected.empty()) << name;
      EXPECT_THAT(found, ::testing::ContainerEq(expected)) << formats[column] << ": " << name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, RoundTrip, ::testing::Range(1U, 9U));

}  // namespace
}  // namespace skein::test
