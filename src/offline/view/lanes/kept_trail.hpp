// Keeps the steps, the critical path and the wakers that a report finds, until they get lanes.
#pragma once

#include "base/spill_sort.hpp"
#include "questions/shared/trail.hpp"
#include "questions/steps/figures.hpp"
#include "view/lanes/tracks.hpp"

namespace skein::view {

class KeptTrail final : public questions::Trail {
 public:
  void add_step(std::string_view series, Runner thread, TimeRange time) override;
  void add_to_path(Runner runner, TimeRange time) override;
  void add_waker(int64_t waiter_tid, Nanos time, int64_t waker_tid) override;

  // Of the steps, only those of these series. Returns the record of the wakings.
  Offset write(const std::vector<questions::StepRow>& series, Nanos origin, Tracks& tracks,
               Appender& out);

 private:
  // Both are sorted by time. Their records are a Runner, and then the name of any series.
  SpillSort steps_{size_t{2} << 20};
  SpillSort path_{size_t{2} << 20};
  std::vector<Waking> wakings_;  // a few for each of the report's scenes
};

}  // namespace skein::view
