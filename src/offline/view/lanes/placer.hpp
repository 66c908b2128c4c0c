// Puts each event of a timeline into a lane.
#pragma once

#include "base/spill_sort.hpp"
#include "index/part.hpp"
#include "model/parcel.hpp"
#include "questions/shared/by_name.hpp"
#include "questions/shared/coverage.hpp"
#include "view/lanes/overview.hpp"
#include "view/lanes/stack_labels.hpp"
#include "view/lanes/tracks.hpp"

namespace skein::view {

class Placer {
 public:
  // All that another placer needs to go on where one has stopped.
  struct Settled {
    struct Arrows {
      ArrowRun run;
      size_t part = 0;
    };

    std::vector<std::shared_ptr<index::Part>> parts;  // that have been written so far
    Tracks::ById tracks;
    Overview overview;
    std::vector<Arrows> arrows;  // the longest run first
    uint64_t left_out = 0;
    bool has_waits = false;
  };

  Placer(Appender& out, const Catalog& catalog, Settled earlier);

  void add(const Parcel& parcel);
  // Writes the arrows and the lanes, and to the JSON the members that describe them.
  void finish(Contents& contents, render::Json& json);
  // In its place. The part that is being written is still to be added to the result.
  Settled settle();

  [[nodiscard]] Tracks& tracks() { return tracks_; }
  [[nodiscard]] uint64_t events_left_out() const { return left_out_; }
  [[nodiscard]] bool has_waits() const { return has_waits_; }

 private:
  void add_zones(const Parcel& parcel, Key thread, std::span<const Zone> zones);
  void add(const Mark& mark);
  void add(const CounterSample& sample);
  void add(const Gap& gap);
  void add(const CpuSample& sample);
  void add(const CpuWait& wait);
  void add(const AsyncZone& zone);
  void add(const GpuRange& range);
  void add(const GpuOp& op);
  void add(const Request& request);
  void add(const RequestBatch& batch);
  void add(const Link& link);

  [[nodiscard]] Item item_of(Nanos start, Nanos duration, const Site& site,
                             bool unfinished = false);
  // Into the first lane that is free, if items of that role may overlap. Returns its row.
  size_t place(Track* track, EventKind role, Item item, const Details& details = {});
  void add_arrows(ItemId place, const Details& details);
  void add_arrow(const ArrowRecord& record);
  void write_counters();
  void write_arrows();

  Appender& out_;
  const Catalog& catalog_;
  Nanos origin_;
  std::vector<std::shared_ptr<index::Part>> parts_;
  Tracks tracks_;
  Overview overview_;
  std::vector<Settled::Arrows> arrow_runs_;
  uint64_t left_out_;
  bool has_waits_;
  // For the current parcel: each site's offset, which is 0 until it is needed, and its name's
  // coverage.
  std::vector<std::pair<Offset, questions::Coverage*>> zone_sites_;
  std::unordered_map<std::string_view, questions::Coverage> zone_coverage_;
  uint64_t runs_ = 0;
  questions::ByName<questions::Coverage> range_coverage_;  // by queue and name
  StackLabels stacks_;
  std::vector<Track*> counters_;
  std::unordered_map<const Track*, int64_t> counter_numbers_;
  SpillSort counter_samples_;  // several threads may feed one counter
  SpillSort arrows_;
};

}  // namespace skein::view
