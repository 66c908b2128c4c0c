// The figures of `skein report`, gathered in one pass over a timeline.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/device_use.hpp"
#include "analysis/diagnosis.hpp"
#include "analysis/history/investigation.hpp"
#include "analysis/hta_conventions.hpp"
#include "analysis/memory.hpp"
#include "analysis/ranks.hpp"
#include "analysis/requests/figures.hpp"
#include "analysis/samples.hpp"
#include "analysis/time_totals.hpp"
#include "model/stream.hpp"
#include "timeline/timeline.hpp"

namespace skein::analysis {

struct ThreadRow {
  Thread thread;
  int64_t pid = 0;
  uint64_t recorded = 0;  // zones, async zones, marks, counter samples, allocator calls, requests
  uint64_t dropped = 0;
  std::vector<std::string> was_in;  // the zones open at its end, outermost first
};

struct CounterRow {
  std::string name;
  uint64_t samples = 0;
  double min = 0;
  double max = 0;
  double last = 0;
  Nanos last_time = 0;
};

struct GapRow {
  Gap gap;
  int64_t pid = 0;  // both 0 if it concerns every thread
  int64_t tid = 0;
};

struct LockRow {
  std::string name;
  TimeRow waits;
  TimeRow holds;
};

struct Report {
  struct Totals {
    uint64_t zones = 0;
    uint64_t async_zones = 0;
    uint64_t marks = 0;
    uint64_t messages = 0;
    uint64_t frames = 0;
    uint64_t counter_samples = 0;
    uint64_t allocator_calls = 0;
    uint64_t links = 0;
    uint64_t gpu_ops = 0;
    uint64_t requests = 0;
    uint64_t batches = 0;
    uint64_t gaps = 0;
    uint64_t dropped = 0;
  };

  TraceInfo info;
  Totals totals;
  std::vector<Process> processes;
  std::vector<ThreadRow> threads;
  std::vector<TimeRow> zones;
  std::vector<TimeRow> async_zones;
  std::vector<TimeRow> gpu_ops;
  std::vector<TimeRow> gpu_ranges;  // labels and zones
  std::vector<DeviceRow> devices;
  std::vector<CounterRow> counters;
  std::vector<GapRow> gaps;  // the first thousand
  RequestFigures requests;
  MemoryFigures memory;
  SampleFigures samples;
  std::vector<LockRow> locks;  // the most waited for first
  Evidence evidence;
  RankFigures ranks;
  std::vector<Alignment> alignments;
  std::vector<Cause> causes;
  std::string busiest_zone;  // by self time
  double busiest_share = 0;
  std::vector<Finding> findings;

  // Of all devices together.
  [[nodiscard]] uint64_t busy_time() const;
};

struct ReportOptions {
  bool investigates = true;  // without it there is no evidence
  bool follows_hta = false;
  bool keeps_shapes = false;
  bool folds_serials = false;  // in the names of zones
  std::optional<std::string> step_zone;
  timeline::Selection selection;  // how the events that it is given were cut
};

class ReportBuilder final : public Sink {
 public:
  explicit ReportBuilder(ReportOptions options = {}) : options_(std::move(options)) {}

  [[nodiscard]] Wishes wishes() const override { return {.blocks = true}; }
  void begin(const Catalog& catalog) override;
  void write(const Batch& batch) override;
  void finish(Findings& findings) override;

  [[nodiscard]] const Report& report() const { return report_; }

 private:
  ThreadRow& thread_row(Key thread);
  TimeTotals::Group& group_in(TimeTotals& totals, std::string_view name) const;
  void add_zones(const Batch& batch);
  static void note_unfinished(const Batch& batch, ThreadRow& row, std::span<const Zone> zones);
  void add(const Mark& mark);
  void add(const CounterSample& sample);
  void add(const AsyncZone& zone);
  void add(GpuOp op);
  void add(const GpuRange& range);
  void add(const Gap& gap);
  void find_locks();
  void find_busiest_zone();
  void drop_other_processes();

  ReportOptions options_;
  const Catalog* catalog_ = nullptr;
  Report report_;
  TimeTotals zones_;
  std::set<std::string> profiler_zones_;
  TimeTotals async_zones_;
  std::map<std::string_view, TimeTotals> gpu_ops_;  // by kind
  std::map<std::string_view, TimeTotals> gpu_ranges_;
  std::map<std::pair<const TimeTotals::Group*, Key>, Coverage> range_coverage_;  // by device
  uint64_t runs_ = 0;
  ByName<CounterRow> counters_;
  DeviceUse devices_;
  RequestFiguresBuilder requests_;
  MemoryFiguresBuilder memory_;
  SampleFiguresBuilder samples_;
  HtaConventions hta_;
  std::optional<Investigation> investigation_;
  std::optional<RankFiguresBuilder> ranks_;
};

}  // namespace skein::analysis
