// Counts and times of everything that a trace has, by name and by thread.
#pragma once

#include <map>
#include <set>

#include "model/stream.hpp"
#include "questions/shared/time_totals.hpp"

namespace skein::questions {

struct Report;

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
  Nanos first_time = 0;
  double sum = 0;
};

struct GapRow {
  Gap gap;
  int64_t pid = 0;  // both 0 if it concerns every thread
  int64_t tid = 0;
};

// Fills in the report's totals, processes, threads, zones, GPU work, counters and gaps.
class TotalsBuilder {
 public:
  // With `folds_serials`, the names of zones lose what differs from run to run.
  TotalsBuilder(Report& report, const Catalog& catalog, bool folds_serials);

  // Takes all of it but the GPU operations.
  void add(const Parcel& parcel);
  void add(const GpuOp& op);
  void finish(Findings& findings);

  // Those that nested zones change, and the other totals by name.
  static auto members(auto& self) {
    return std::tie(self.zones_, self.zones_of_threads_, self.profiler_zones_, self.runs_,
                    self.async_zones_, self.gpu_ops_, self.gpu_ranges_);
  }

 private:
  struct ZonesOfThread {
    uint64_t count = 0;
    std::vector<std::string> was_in;
  };

  ThreadRow& thread_row(Key thread);
  TimeTotals::Group& group_in(TimeTotals& totals, std::string_view name) const;
  void add_zones(const Parcel& parcel);
  static void note_unfinished(const Parcel& parcel, ZonesOfThread& row,
                              std::span<const Zone> zones);
  void add(const Mark& mark);
  void add(const CounterSample& sample);
  void add(const AsyncZone& zone);
  void add(const GpuRange& range);
  void add(const Gap& gap);
  void find_busiest_zone();

  Report& report_;
  const Catalog& catalog_;
  bool folds_serials_;
  TimeTotals zones_;
  std::map<Key, ZonesOfThread> zones_of_threads_;
  std::set<std::string> profiler_zones_;
  TimeTotals async_zones_;
  std::map<std::string_view, TimeTotals> gpu_ops_;  // by kind
  std::map<std::string_view, TimeTotals> gpu_ranges_;
  std::map<std::pair<const TimeTotals::Group*, Key>, Coverage> range_coverage_;  // by device
  std::map<std::pair<Key, std::string>, Nanos> last_frames_;  // by process and series
  uint64_t runs_ = 0;
  ByName<CounterRow> counters_;
};

}  // namespace skein::questions
