#include "support/sketch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "store/event_block.hpp"
#include "store/framing.hpp"
#include "support/scratch.hpp"

namespace skein::test {

Sketch::Sketch() : info{.host = "host", .command = "sketch"}, parcels_(1) {}

EventId Sketch::begin(Nanos time, std::string_view name, Key thread) {
  Lane& lane = lanes_.at(thread - 1);
  const auto depth = static_cast<uint32_t>(lane.open.size());
  lane.open.push_back(lane.run.size());
  lane.run.push_back({.id = new_id(),
                      .start = lane.time = time,
                      .site = static_cast<uint32_t>(parcel().sites.size()),
                      .depth = depth});
  parcel().sites.push_back({parcel().keep(name), "category", "function", "file.cpp", depth});
  if (last_id_ % 5 == 0) {
    const std::array<Arg, 2> args = {{{"time", time}, {"name", name}}};
    lane.run.back().args = parcel().add_zone_args(parcel().keep(args));
  }
  return last_id_;
}

void Sketch::end(Nanos time, Key thread) {
  Lane& lane = lanes_.at(thread - 1);
  Zone& zone = lane.run[lane.open.back()];
  zone.duration = (lane.time = time) - zone.start;
  lane.open.pop_back();
}

EventId Sketch::zone(Nanos start, Nanos end_time, std::string_view name, Key thread) {
  const EventId id = begin(start, name, thread);
  end(end_time, thread);
  return id;
}

EventId Sketch::mark(Nanos time, std::string_view name, Key thread) {
  lanes_.at(thread - 1).time = time;
  parcel().marks.push_back({new_id(), thread, MarkKind::mark, {parcel().keep(name)}, time});
  return last_id_;
}

void Sketch::kernel(Nanos start, Nanos end_time, std::string_view name, EventId launch, Key queue) {
  parcel().gpu_ops.push_back({new_id(), queue, GpuOpKind::kernel, parcel().keep(name), start,
                              end_time - start, 0, launch});
}

void Sketch::next_parcel() {
  Parcel& done = parcel();
  Parcel& next = parcels_.emplace_back();
  for (Key thread = 1; thread <= lanes_.size(); ++thread) {
    Lane& lane = lanes_[thread - 1];
    std::vector<Zone> restated;
    for (size_t& index : lane.open) {
      Zone& zone = lane.run[index];
      Zone& again = restated.emplace_back(zone);
      again.began_earlier = true;
      again.site = static_cast<uint32_t>(next.sites.size());
      again.args = next.add_zone_args(next.keep(done.args_of(zone)));
      next.sites.push_back(next.keep(done.sites[zone.site]));
      zone.continues = true;
      zone.duration = lane.time - zone.start;
      index = restated.size() - 1;
    }
    if (!lane.run.empty()) done.runs.push_back({thread, static_cast<uint32_t>(lane.run.size())});
    done.zones.insert(done.zones.end(), lane.run.begin(), lane.run.end());
    lane.run = restated;
    done.threads.push_back(
        {thread, 1, first_tid + static_cast<int64_t>(thread) - 1, "thread", 0, lane.time});
    done.queues.push_back({thread, 1, 1, "queue"});
  }
  info.end = std::max(info.end, done.time_range().end);
  info.id_limit = last_id_ + 1;
  done.info = {info};
  done.processes.insert(done.processes.begin(), {1, 10, 9, "sketch", "sketch", 0, info.end,
                                                 Ending::exited, 0, 0, properties});
  done.devices = {{1, "device", "Test"}};
}

std::string Sketch::stored() {
  next_parcel();
  store::BlockEncoder encoder;
  std::string bytes = store::file_header();
  for (size_t i = 0; i + 1 < parcels_.size(); ++i) bytes += encoder.encode(parcels_[i]);
  Parcel ending;
  ending.info = {info};
  ending.info[0].state = TraceState::closed;
  return bytes + encoder.encode(ending);
}

void Sketch::save(const std::string& path) {
  write_file(path, stored());
}

Trace Sketch::load(const timeline::Selection& selection) {
  const Scratch scratch;
  save(scratch / "t.skein");
  return load_trace(scratch / "t.skein", selection);
}

namespace {

void add_rare_event(Sketch& sketch, std::mt19937& random, Nanos time, EventId known) {
  Parcel& parcel = sketch.parcel();
  const std::array<Value, 5> values = {int64_t{-7}, UINT64_MAX, 0.1 * static_cast<double>(time),
                                       true, "text"};
  const Args args = parcel.keep(std::array{Arg{"key", values[random() % values.size()]}});
  const auto length = static_cast<Nanos>(random() % 2000);
  switch (random() % 10) {
    case 0:
      return parcel.counters.push_back({1, "counter", time, values[random() % 3]});
    case 1:
      parcel.async_zones.push_back({sketch.new_id(), 2, {"async"}, time, 0, true, args});
      return parcel.async_ends.push_back({parcel.async_zones.back().id, time + length});
    case 2:
      return parcel.gpu_ranges.push_back(
          {sketch.new_id(), 1, GpuRangeKind::submit, "submit", time, length, known, false, args});
    case 3:
      return parcel.links.push_back({known, sketch.mark(time, "mark")});
    case 4:
      return parcel.gaps.push_back({2, GapKind::stalled, time, length});
    case 5:
      return parcel.clock_points.push_back({1, random(), time, length});
    case 6:
      return parcel.allocations.push_back({1, static_cast<AllocationKind>(random() % 2),
                                           random() % 2 == 0 ? "heap" : "GPU 0", time, length % 2,
                                           random(), 64, args});
    case 7:
      return parcel.marks.push_back(
          {sketch.new_id(), 2, static_cast<MarkKind>(random() % 3), {"note", "log"}, time, args});
    case 8: {
      const auto kind = static_cast<GpuOpKind>(random() % 5);
      return parcel.gpu_ops.push_back({sketch.new_id(), 1 + random() % 2, kind, name_of(kind), time,
                                       length, random() % 3, known, args});
    }
    default:
      sketch.kernel(time, time + length, "kernel", known, 1 + random() % 2);
  }
}

}  // namespace

Sketch random_sketch(uint32_t seed) {
  std::mt19937 random(seed);
  Sketch sketch;
  std::array<int, 2> depths{};
  Nanos time = 0;
  EventId known = sketch.zone(0, 0, "first");
  for (int step = 1; step <= 400; ++step) {
    constexpr std::array<Nanos, 6> delays = {0, 0, 1, 254, 255, 100'000};
    time += delays[random() % delays.size()];
    const Key thread = 1 + random() % 2;
    if (int& depth = depths[thread - 1]; random() % 5 == 0) {
      add_rare_event(sketch, random, time, known);
    } else if (static_cast<int>(random() % 6) < depth) {
      sketch.end(time, thread);
      --depth;
    } else {
      known = sketch.begin(time, "zone " + std::to_string(random() % 8), thread);
      ++depth;
    }
    if (step % 80 == 0 && step < 400) sketch.next_parcel();
  }
  for (Key thread = 1; thread <= 2; ++thread) {
    for (; depths[thread - 1] > 0; --depths[thread - 1]) sketch.end(time, thread);
  }
  return sketch;
}

std::vector<std::string> event_lines(const Trace& trace, bool with_ids) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view kind, const auto& fields) {
    std::string& line = lines.emplace_back(kind);
    std::apply([&](const auto&... field) { ((line += fmt::format(" {}", field)), ...); }, fields);
  };
  const auto id = [&](uint64_t value) { return with_ids ? value : 0; };
  for (const ZoneRow& z : trace.zones) {
    add("zone", std::tuple(id(z.id), id(z.thread), id(z.parent), z.where.name, z.where.category,
                           z.where.function, z.where.file, z.where.line, z.start, z.duration,
                           z.self, z.depth, z.unfinished, describe(z.arguments)));
  }
  const Parcel& events = trace.events;
  for (const AsyncZone& z : events.async_zones) {
    add("async",
        std::tuple(id(z.id), z.site.name, z.start, z.duration, z.unfinished, describe(z.args)));
  }
  for (const Mark& m : events.marks) add("mark", std::tuple(id(m.id), m.site.name, m.time));
  for (const CounterSample& c : events.counters) {
    add("counter", std::tuple(c.time, describe(std::array{Arg{c.name, c.value}})));
  }
  for (const Allocation& a : events.allocations) {
    add("allocation", std::tuple(name_of(a.kind), a.pool, a.start, a.duration, a.address, a.bytes,
                                 describe(a.args)));
  }
  for (const GpuOp& op : events.gpu_ops) {
    add("op", std::tuple(id(op.id), id(op.queue), op.name, op.start, op.duration, op.launch.start));
  }
  for (const GpuRange& r : events.gpu_ranges) {
    add("range",
        std::tuple(id(r.id), id(r.launch_id), r.name, r.start, r.duration, describe(r.args)));
  }
  for (const Link& l : events.links)
    add("link", std::tuple(id(l.from_id), l.from.start, l.to.start));
  for (const ClockPoint& p : events.clock_points)
    add("clock", std::tuple(p.ticks, p.time, p.error));
  for (const Gap& g : events.gaps)
    add("gap", std::tuple(name_of(g.kind), g.start, g.duration, g.events));
  std::sort(lines.begin(), lines.end());
  return lines;
}

}  // namespace skein::test
