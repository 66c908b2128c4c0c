#include "formats/made_trace.hpp"

#include <algorithm>
#include <random>

namespace skein::test {
namespace {

// Replays the begins and ends of one thread, and cuts them into parcels.
class ZoneFeeder {
 public:
  ZoneFeeder(const ThreadZones& thread, size_t steps_per_parcel, EventId& last_id, Sink& sink)
      : thread_(thread), steps_per_parcel_(steps_per_parcel), last_id_(last_id), sink_(sink) {}

  void feed() {
    for (const WholeZone& zone : thread_.zones) {
      while (open_.size() > zone.depth) end();
      open_.push_back({&zone, ++last_id_});
      appear(open_.back(), false);
      step();
    }
    while (!open_.empty()) end();
    cut();
  }

 private:
  struct Open {
    const WholeZone* whole;
    EventId id;
    size_t place = 0;  // in the parcel
  };

  void appear(Open& open, bool began_earlier) {
    open.place = parcel_.zones.size();
    parcel_.zones.push_back({.id = open.id,
                             .start = open.whole->start,
                             .site = static_cast<uint32_t>(parcel_.sites.size()),
                             .depth = open.whole->depth,
                             .began_earlier = began_earlier,
                             .continues = true});
    parcel_.sites.push_back({open.whole->name, open.whole->category});
  }

  void end() {
    const WholeZone& whole = *open_.back().whole;
    Zone& zone = parcel_.zones[open_.back().place];
    zone.duration = whole.duration;
    zone.args = parcel_.add_zone_args(whole.args);
    zone.unfinished = whole.unfinished;
    zone.continues = false;
    open_.pop_back();
    step();
  }

  void step() {
    if (++steps_ % steps_per_parcel_ == 0) cut();
  }

  void cut() {
    parcel_.runs.push_back({thread_.thread, static_cast<uint32_t>(parcel_.zones.size())});
    sink_.write(parcel_);
    parcel_.clear();
    for (Open& open : open_) appear(open, true);
  }

  const ThreadZones& thread_;
  size_t steps_per_parcel_;
  EventId& last_id_;
  Sink& sink_;
  Parcel parcel_;
  std::vector<Open> open_;
  size_t steps_ = 0;
};

class RandomTrace {
 public:
  explicit RandomTrace(uint32_t seed) : random_(seed) {}

  MadeTrace make() && {
    Catalog& catalog = trace_.catalog;
    catalog.info.start = origin;
    catalog.devices.state({1, "gpu"});
    for (const Key process : {1, 2}) {
      catalog.processes.state({.key = process, .pid = static_cast<int64_t>(100 * process)});
      catalog.queues.state({process, process, 1, "queue"});
    }
    for (const Key thread : {1, 2, 3}) {
      catalog.threads.state({thread, 1 + thread % 2, static_cast<int64_t>(500 + thread)});
      add_zones(thread);
    }
    add_loose_events();
    catalog.info.end = end_;
    trace_.steps_per_parcel = 1 + below(12);
    return std::move(trace_);
  }

 private:
  static constexpr Nanos origin = 1'712'195'495'519'689'047;  // beyond a double's integers

  // Unlike the standard's distributions, this is the same with every library.
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  Nanos some_time() { return below(2) == 0 ? 0 : below(size_t{1} << below(24)); }
  std::string_view new_name() { return trace_.events.arena.copy(std::to_string(++names_)); }

  void add_zones(Key thread) {
    std::vector<WholeZone> zones;
    std::vector<size_t> open;
    Nanos now = origin;
    while (zones.size() < 300 || !open.empty()) {
      now += some_time();
      if (zones.size() < 300 && below(8) >= open.size()) {
        zones.push_back({std::string(new_name()), now, 0, static_cast<uint32_t>(open.size())});
        open.push_back(zones.size() - 1);
      } else {
        zones[open.back()].duration = now - zones[open.back()].start;
        open.pop_back();
      }
      if (below(20) == 0) {
        trace_.events.marks.push_back({.thread = thread, .site = {new_name()}, .time = now});
      }
    }
    end_ = std::max(end_, now);
    trace_.threads.push_back({thread, std::move(zones)});
  }

  void add_loose_events() {
    Parcel& events = trace_.events;
    for (EventId id = 1'000'000; id < 1'000'200; ++id) {
      const auto& [thread, zones] = trace_.threads[below(trace_.threads.size())];
      const WholeZone& zone = zones[below(zones.size())];
      const Nanos start = zone.start + some_time();
      const Nanos duration = 16 * some_time();
      const Key queue = 1 + below(2);
      end_ = std::max(end_, start + duration);
      events.gpu_ops.push_back({.queue = queue,
                                .kind = static_cast<GpuOpKind>(below(5)),
                                .name = new_name(),
                                .start = start,
                                .duration = duration,
                                .launch_id = 1,
                                .launch = {AnchorKind::zone, thread, zone.start, zone.duration}});
      if (below(2) == 0) {
        events.async_zones.push_back({id, thread, {new_name()}, start, duration});
      } else {
        const auto kind = static_cast<GpuRangeKind>(below(3));
        events.gpu_ranges.push_back({id, queue, kind, new_name(), start, duration});
      }
    }
    std::ranges::stable_sort(events.gpu_ops, {}, &GpuOp::start);
    std::ranges::stable_sort(events.gpu_ranges, {}, &GpuRange::start);
    std::ranges::stable_sort(events.async_zones, {}, &AsyncZone::start);
  }

  std::mt19937 random_;
  MadeTrace trace_;
  Nanos end_ = origin;
  int names_ = 0;
};

}  // namespace

void MadeTrace::feed(Sink& sink) {
  sink.begin(catalog);
  EventId last_id = 0;
  for (const ThreadZones& thread : threads) {
    ZoneFeeder(thread, steps_per_parcel, last_id, sink).feed();
  }
  sink.write(events);
  sink.finish(findings);
}

MadeTrace random_trace(uint32_t seed) {
  return RandomTrace(seed).make();
}

}  // namespace skein::test
