// The chain of work that the end of a trace waited for. docs/analysing/gpu-time.md has the rules.
#pragma once

#include <set>

#include "base/spill_sort.hpp"
#include "questions/shared/history.hpp"
#include "questions/shared/shares.hpp"
#include "questions/shared/trail.hpp"

namespace skein::questions {

// While the path stays on a GPU for long, whatever the launching threads do is of no consequence.
struct GpuLead {
  std::vector<TimeRange> stretches;  // the latest first
  std::vector<int64_t> launchers;    // their tids, sorted

  [[nodiscard]] bool covers(int64_t tid, Nanos time) const;
};

class CriticalPath {
 public:
  CriticalPath(const Catalog& catalog, History& history, Trail& trail)
      : catalog_(catalog), history_(history), trail_(trail) {}

  void add(const GpuOp& op);
  void add(const Link& link);
  // Of the kinds cpu, gpu and gap. They add up to the time from the trace's start to the path's
  // end.
  std::vector<ShareRow> rows();
  // After rows().
  GpuLead lead();

 private:
  // The end of a GPU operation, or the start of a link's target.
  struct Arrival {
    Key queue;   // 0 for a link
    Key target;  // a link's thread
    Nanos start;
    uint64_t name;
    Key sender;  // the thread of the launch, or of the link's beginning; 0 if unknown
    Nanos sent;
    EventId id = 0;  // an operation's, and the one that it waited for
    EventId awaited_id = 0;
    Nanos awaited_end = 0;
  };

  // The walk goes backwards in time.
  void start_walk(Nanos time, const Arrival& last);
  void pass(Nanos time, const Arrival& arrival);
  [[nodiscard]] bool holds_up_op(const Arrival& earlier) const;
  bool thread_waits_for(Nanos end, const Arrival& op);
  bool thread_polls_at(Nanos time);
  void run_on_gpu(Nanos end, const Arrival& op);
  void end_stretch();
  void run_on_thread_since(Nanos time);
  void wait_since(Nanos time, const char* what);

  const Catalog& catalog_;
  History& history_;
  Trail& trail_;
  SpillSort arrivals_{size_t{4} << 20};  // the latest first
  std::set<Key> candidates_;  // the threads on which it may end: those with launches or links

  Nanos reached_ = time_limit;
  std::map<Key, Nanos> next_starts_;  // by process: the earliest of the operations that were passed
  Key thread_ = 0;
  std::optional<Arrival> op_;  // if the walk is at its start, and on no thread
  std::map<uint32_t, Sum> by_place_;
  std::map<uint64_t, Sum> by_kernel_;
  std::map<std::string_view, Sum> gaps_;
  std::set<Key> launchers_;
  TimeRange stretch_;  // on GPUs, back to where the walk is
  GpuLead lead_;
};

}  // namespace skein::questions
