// The figures of `skein report`, gathered in one pass over a timeline.
#pragma once

#include "index/index.hpp"
#include "questions/budget/figures.hpp"
#include "questions/diagnosis/causes.hpp"
#include "questions/diagnosis/unknowns.hpp"
#include "questions/gpu/device_use.hpp"
#include "questions/gpu/hta_conventions.hpp"
#include "questions/locks/figures.hpp"
#include "questions/memory/figures.hpp"
#include "questions/memory/growth.hpp"
#include "questions/memory/resident.hpp"
#include "questions/ranks/figures.hpp"
#include "questions/requests/figures.hpp"
#include "questions/samples/figures.hpp"
#include "questions/shared/investigation.hpp"
#include "questions/totals/figures.hpp"
#include "questions/waits/figures.hpp"

namespace skein::questions {

struct Report {
  struct Totals {
    uint64_t zones = 0;
    uint64_t async_zones = 0;
    uint64_t marks = 0;
    uint64_t messages = 0;
    uint64_t frame_marks = 0;
    uint64_t frames = 0;  // each lies between two of those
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
  bool is_timeless = false;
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
  GrowthFigures growth;
  ResidentGrowth resident_growth;
  SampleFigures samples;
  WaitFigures waits;
  HostFigures host;
  Budget budget;
  std::vector<LockRow> locks;  // the most waited for first
  Evidence evidence;
  RankFigures ranks;
  std::vector<Alignment> alignments;
  std::vector<Cause> causes;
  std::vector<Unknown> unknowns;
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

class ReportBuilder final : public Sink, public index::Adopter {
 public:
  explicit ReportBuilder(ReportOptions options = {}, Trail& trail = Trail::none())
      : options_(std::move(options)), trail_(trail) {}

  [[nodiscard]] Wishes wishes() const override { return {.blocks = true}; }
  void begin(const Catalog& catalog) override;
  void write(const Parcel& parcel) override;
  void finish(Findings& findings) override;

  [[nodiscard]] const Report& report() const { return report_; }

  [[nodiscard]] std::optional<Recipe> recipe(bool are_referred_to) const override;
  void adopt(std::span<const index::Stretch> stretches) override;
  // The totals by name so far, and all else that it has taken from the zones if it has a recipe.
  // After begin(), another builder can go on from that.
  [[nodiscard]] std::string image_of_zones() const;
  void resume(std::string image);

 private:
  // A builder that reads nested zones must be among these, or else rule out a recipe.
  static auto readers_of_zones(auto& self) { return std::tie(*self.totals_, self.locks_); }

  void add(GpuOp op);
  void drop_other_processes();

  ReportOptions options_;
  Trail& trail_;
  const Catalog* catalog_ = nullptr;
  Report report_;
  std::string resumed_;  // names point into it
  std::optional<TotalsBuilder> totals_;
  LockFiguresBuilder locks_;
  DeviceUse devices_;
  RequestFiguresBuilder requests_;
  MemoryFiguresBuilder memory_;
  std::optional<GrowthBuilder> growth_;
  ResidentGrowthBuilder resident_growth_;
  SampleFiguresBuilder samples_;
  WaitFiguresBuilder waits_;
  HtaConventions hta_;
  std::optional<Investigation> investigation_;
  std::optional<RankFiguresBuilder> ranks_;
};

// From the index, if an earlier command has worked it out. It must not outlive the index, whose
// subject gives it its selection.
Report report_on(index::Index& index, ReportOptions options);

}  // namespace skein::questions
