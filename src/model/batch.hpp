// The unit in which events travel: bounded in size, and the owner of its texts.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "base/arena.hpp"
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

struct Batch {
  static constexpr size_t max_zones = 80'000;  // see is_full()

  // From a source: each entity that the events refer to. A later statement replaces an earlier one.
  std::vector<TraceInfo> info;  // at most one
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Device> devices;
  std::vector<Queue> queues;
  std::vector<Definition> definitions;
  std::vector<Finding> findings;
  // These may come in any batch of the source.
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

  // Derived.
  std::vector<Link> request_arrows;  // to the first operations of each of their batches
  std::vector<PoolPeak> peaks;
  std::vector<MemoryBlock> blocks;

  Arena arena;

  // The tables of plain rows: all but the nested zones. Stored in this order; only ever append.
  static auto tables(auto& b) {
    return std::tie(b.info, b.processes, b.threads, b.devices, b.queues, b.findings, b.async_zones,
                    b.async_ends, b.marks, b.counters, b.gpu_ops, b.gpu_ranges, b.links,
                    b.clock_points, b.gaps, b.definitions, b.allocations, b.requests,
                    b.request_activities, b.request_batches, b.batch_members, b.batch_scopes,
                    b.modules, b.frames, b.stacks, b.cpu_samples, b.cpu_waits);
  }

  [[nodiscard]] Args args_of(const Zone& zone) const {
    return zone.args == 0 ? Args() : zone_args[zone.args - 1];
  }

  // The value of Zone::args for arguments that this batch already owns.
  uint32_t add_zone_args(Args args);

  // Copies that live as long as this batch's content.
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
  // From the first event that is new in this batch to the last; empty if there is none.
  [[nodiscard]] TimeRange time_range() const;

  // Leaves the events.
  void clear_entities();
  // Empties the batch and keeps its memory.
  void clear();

 private:
  static void visit_runs(auto& batch, auto& visit) {
    size_t first = 0;
    for (const ZoneRun& run : batch.runs) {
      visit(run.thread, std::span(batch.zones).subspan(first, run.count));
      first += run.count;
    }
  }
};

}  // namespace skein
