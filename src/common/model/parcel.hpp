// The unit in which events travel: bounded in size, and the owner of its texts.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "base/arena.hpp"
#include "base/tuple.hpp"
#include "model/call_stacks.hpp"
#include "model/entities.hpp"
#include "model/events.hpp"
#include "model/memory.hpp"
#include "model/requests.hpp"
#include "model/samples.hpp"
#include "model/time_range.hpp"

namespace skein {

// With all their texts.
Site copy_to(Arena& arena, const Site& site);
Value copy_to(Arena& arena, const Value& value);
Args copy_to(Arena& arena, Args args);
Request copy_to(Arena& arena, const Request& request);
RequestBatch copy_to(Arena& arena, const RequestBatch& batch);

struct Parcel {
  static constexpr size_t max_zones = 80'000;  // see is_full()

  // From a feed: each entity that the events refer to. A later statement replaces an earlier one.
  std::vector<TraceInfo> info;  // at most one
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Device> devices;
  std::vector<Queue> queues;
  std::vector<Definition> definitions;
  std::vector<Finding> findings;
  // These may come in any parcel of the feed.
  std::vector<Module> modules;
  std::vector<Frame> frames;
  std::vector<Stack> stacks;

  std::vector<Site> sites;
  std::vector<ZoneRun> runs;  // they divide up `zones`, in order
  std::vector<Zone> zones;
  std::vector<Args> zone_args;

  std::vector<AsyncZone> async_zones;
  std::vector<AsyncEnd> async_ends;
  std::vector<Mark> marks;
  std::vector<CounterSample> counters;
  std::vector<GpuOp> gpu_ops;
  std::vector<GpuRange> gpu_ranges;
  std::vector<Link> links;
  std::vector<ClockPoint> clock_points;
  std::vector<Gap> gaps;
  std::vector<Allocation> allocations;
  std::vector<Request> requests;
  std::vector<RequestActivity> request_activities;
  std::vector<RequestBatch> request_batches;
  std::vector<BatchMember> batch_members;
  std::vector<BatchScope> batch_scopes;
  std::vector<CpuSample> cpu_samples;
  std::vector<CpuWait> cpu_waits;
  std::vector<QueueWait> queue_waits;

  // Derived.
  std::vector<Link> request_arrows;  // to the first operations of each of their parcels
  std::vector<PoolPeak> peaks;
  std::vector<MemoryBlock> blocks;

  Arena arena;

  // Where its block lies in a .skein file. Both are zero for any other parcel.
  struct Origin {
    uint64_t end = 0;     // in bytes
    uint64_t digest = 0;  // of all blocks up to there
  };
  Origin origin;

  // The tables of plain rows: all but the nested zones. Stored in this order; only ever append.
  static auto tables(auto& b) {
    return std::tie(b.info, b.processes, b.threads, b.devices, b.queues, b.findings, b.async_zones,
                    b.async_ends, b.marks, b.counters, b.gpu_ops, b.gpu_ranges, b.links,
                    b.clock_points, b.gaps, b.definitions, b.allocations, b.requests,
                    b.request_activities, b.request_batches, b.batch_members, b.batch_scopes,
                    b.modules, b.frames, b.stacks, b.cpu_samples, b.cpu_waits, b.queue_waits);
  }

  // Every kind of row. A kind's number is its place here, and is never stored in a trace.
  static auto kinds(auto& b) {
    return std::tuple_cat(tables(b),
                          std::tie(b.sites, b.zones, b.request_arrows, b.peaks, b.blocks));
  }

  // Calls visit(rows) with the rows of the kind that has this number.
  static void with_kind(auto& parcel, size_t kind, auto&& visit) {
    for_each(kinds(parcel), [&](auto& rows) {
      if (kind-- == 0) visit(rows);
    });
  }

  [[nodiscard]] Args args_of(const Zone& zone) const {
    return zone.args == 0 ? Args() : zone_args[zone.args - 1];
  }

  // The value of Zone::args for arguments that this parcel already owns.
  uint32_t add_zone_args(Args args);

  // Copies that live as long as this parcel's content.
  std::string_view keep(std::string_view text) { return arena.copy(text); }
  Site keep(const Site& site) { return copy_to(arena, site); }
  Value keep(const Value& value) { return copy_to(arena, value); }
  Args keep(Args args) { return copy_to(arena, args); }

  // Calls visit(thread, zones) for each run.
  void for_each_run(auto&& visit) const { visit_runs(*this, visit); }
  void for_each_run(auto&& visit) { visit_runs(*this, visit); }

  [[nodiscard]] size_t row_count() const;
  // Whether it has reached the size at which it should be passed on.
  [[nodiscard]] bool is_full() const;
  // From the first event that is new in this parcel to the last; empty if there is none.
  [[nodiscard]] TimeRange time_range() const;

  // Leaves the events.
  void clear_entities();
  // Empties the parcel and keeps its memory.
  void clear();

 private:
  static void visit_runs(auto& parcel, auto& visit) {
    size_t first = 0;
    for (const ZoneRun& run : parcel.runs) {
      visit(run.thread, std::span(parcel.zones).subspan(first, run.count));
      first += run.count;
    }
  }
};

using Kinds = decltype(Parcel::kinds(std::declval<Parcel&>()));
constexpr size_t kind_count = std::tuple_size_v<Kinds>;

// The number of the first kind whose rows have this type.
template <class Row, size_t First = 0>
constexpr size_t kind_of() {
  if constexpr (std::is_same_v<std::tuple_element_t<First, Kinds>, std::vector<Row>&>) {
    return First;
  } else {
    return kind_of<Row, First + 1>();
  }
}

}  // namespace skein
