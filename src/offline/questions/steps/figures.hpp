// Frames or training steps, and how the slow ones differ from the typical ones.
#pragma once

#include "base/spill_sort.hpp"
#include "questions/budget/figures.hpp"
#include "questions/shared/history.hpp"
#include "questions/shared/shares.hpp"
#include "questions/shared/trail.hpp"

namespace skein::questions {

struct StepRow {
  // A zone's mean self time in a step.
  struct Difference {
    std::string name;
    Nanos in_slow = 0;
    Nanos in_typical = 0;
    bool on_other_threads = false;  // of the process, than the one that marks the step
  };

  struct Example {
    int64_t tid = 0;
    TimeRange time;
    double weight = 1;  // how many steps it stands for
  };

  std::string name;
  Sum all;
  Nanos p50 = 0;
  Nanos p99 = 0;
  Sum slow;  // over one and a half times the median; the times are what is beyond the median
  std::vector<Difference> differences;  // the step's own thread first, and the largest first
  std::vector<BudgetChange> changes;
  std::optional<BudgetChange> in_worst;  // its largest change, if it is a spike among several
  TimeRange span;                        // from the start of the first to the end of the last
  std::vector<Example> slow_examples;
  std::vector<Example> typical_examples;
  bool is_found = false;         // by its repetition, since nobody marked it
  std::string landmark;          // the function at which those steps begin
  bool has_fixed_sleep = false;  // that function sleeps as long, whatever else a step takes
  // The median time from the end of one step's GPU work to that of the next; 0 if there is none.
  Nanos gpu_p50 = 0;
  bool is_paced_by_gpu = false;  // the host sends steps faster than that
  bool is_even_on_gpu = false;   // no step there takes one and a half times as long

  // Users notice one, though it costs little of the whole.
  [[nodiscard]] bool has_spike() const { return slow.longest / 4 >= p50; }
};

class Steps {
 public:
  // `zone_name` has its numbers folded.
  Steps(const Catalog& catalog, std::string zone_name, Trail& trail)
      : catalog_(catalog), zone_name_(std::move(zone_name)), trail_(trail) {}

  void add(const Parcel& parcel, std::span<const History::SiteInfo> sites, const Names& names);
  // After all steps.
  void add(const GpuOp& op);
  std::vector<StepRow> rows(History& history);

 private:
  struct Step {
    Key thread;
    Nanos start;
    Nanos duration;
    bool is_frame = false;
    double weight = 1;
  };

  void add(std::string_view name, const Step& step);
  void add_optimizers(const Parcel& parcel, std::span<const History::SiteInfo> sites,
                      const Names& names);
  // Where one step ends and the next begins.
  void add_edge(std::string_view name, Key thread, Nanos time, bool is_frame);
  void measure_pace();
  std::vector<StepRow::Difference> compare(const std::vector<Step>& slow,
                                           const std::vector<Step>& typical,
                                           History& history) const;

  const Catalog& catalog_;
  std::string zone_name_;
  Trail& trail_;
  std::vector<StepRow> series_;
  std::map<std::pair<Key, std::string>, Nanos> last_edges_;  // by process and series
  SpillSort sorted_{size_t{2} << 20};                        // by series and duration
  SpillSort ends_{size_t{2} << 20};  // of steps and launches, by process and time
  bool has_launches_ = false;
};

}  // namespace skein::questions
