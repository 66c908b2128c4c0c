// Makes a Feed of events that come in any order: sorts them on disk, nests the zones, and ties
// GPU work to its launches.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "formats/import/flows.hpp"
#include "formats/import/launches.hpp"
#include "formats/import/nesting.hpp"
#include "formats/import/time_check.hpp"
#include "formats/import/timed_events.hpp"
#include "formats/intake.hpp"
#include "model/row_codec.hpp"
#include "model/stream.hpp"

namespace skein {

// Of zones with equal times, the one with the lower id is the parent. Threads, processes and the
// trace are stretched to cover their events. A zone that partly overlaps another on its thread
// becomes async, and an event whose time cannot be true is left out; both are counted. More events
// can be added after a reading, but no more flow points.
class Import final : public Intake, public Feed {
 public:
  void add_zone(const Slice& zone, Correlation launches) override;
  // For a format that knows the nesting. `order` tells which began first of zones with one start.
  void add_zone_at_depth(const Slice& zone, uint32_t depth, uint64_t order, Correlation launches);
  void add_async(const AsyncZone& zone) override;
  void add(const GpuOp& op, Correlation launch) override;
  void add(const GpuRange& range, Correlation launch) override;
  void add(const Mark& mark) override;
  void add(const CounterSample& sample) override;
  void add(const Allocation& call) override;
  void add(const Link& link) override;
  void add(const Gap& gap) override;
  void add(const QueueWait& wait);
  // Without times of its own, a request lasts as long as its timestamps.
  void add(const Request& request);
  void add(const RequestActivity& activity, Key thread);
  // `zone_id` is the nested zone that is its scope.
  void add(const RequestBatch& batch, EventId zone_id);
  void add(const BatchMember& member);
  void add(const CpuSample& sample);
  void add(const CpuWait& wait);
  // The stack that `caller` becomes by calling this frame; the outermost frame's caller is {}. The
  // frame needs no key, and `module` is the path of its program or library, if that is known.
  StackId add_frame(StackId caller, Frame frame, std::string_view module = {});
  // For a stack that the file refers to and lacks. No stack has this key.
  static constexpr StackId lost_stack{1};

  // The points of a flow become links, in order of time. An arrow from the host into a GPU
  // operation that has no correlation becomes its launch.
  void add_flow_point(const FlowPoint& point, FlowTarget target);
  // The same at whatever lies on a row at that time, or begins next. A row is a thread's key, or
  // any other number that was given to add_flow_target().
  void add_flow_point_on(Key row, const FlowPoint& point, FlowBinding binding);
  void add_flow_target(Key row, FlowTarget target, Nanos start, Nanos duration);

  // The call stack of the launch that has this correlation.
  void add_launch_stack(Correlation launch, StackId stack) { launches_.add_stack(launch, stack); }

  // The format rounds no times, so no edge of a zone is moved to make it nest.
  void trust_edges() { edges_ = Edges::exact; }

  // For a reader that learns only later that two keys are one queue.
  void rename_queue(Key from, Key to) { renamed_queues_[from] = to; }

  // The same for a thread that has only async zones, counters and gaps. Gaps may go to 0.
  void rename_thread(Key from, Key to);

  // The queue's process is a guess, and is to become that of the first call that launched on it.
  void doubt_owner(Key queue) { ownerless_queues_.insert(queue); }

  // Of the events so far, but for those that lie far from all else.
  [[nodiscard]] TimeRange time_range() const;
  [[nodiscard]] bool has_events() const {
    return timed_.size() + requests_.size() + samples_.size() + times_.gpu_count() > 0;
  }

  void read(Detail detail, const Receiver& receive) override;

 private:
  // What is taken to be true, in one reading.
  struct Verdict {
    HostTimes host;
    bool trusts_all_gpu_work = true;
    bool has_skewed_gpu_clock = false;
    TimeRange range;
  };

  bool has_valid_span(Nanos start, Nanos duration);
  bool admit(Key thread, Nanos start, Nanos duration, bool is_zone = false);
  bool admit_gpu_work(Key queue, Nanos start, Nanos duration);
  [[nodiscard]] Verdict judge_times();
  [[nodiscard]] bool keeps(const Verdict& verdict, const Launches::Work& work) const;
  // Returns how much it has left out for its times.
  uint64_t read_gpu_work(Parcel& parcel, const Verdict& verdict,
                         const std::function<void()>& flush);
  void resolve_flows();
  void state_entities(Parcel& parcel, const Verdict& verdict);
  // Returns how many activities it has left out for their times.
  uint64_t read_requests(Parcel& parcel, const Verdict& verdict,
                         const std::function<void()>& flush);
  template <class Event>
  void add_of_process(const Event& event, Nanos start, Nanos duration);
  // Returns how many it has left out for their times.
  uint64_t read_samples(Parcel& parcel, const Verdict& verdict, const std::function<void()>& flush);
  void rename_in(Parcel& parcel) const;
  void find_owners(Parcel& parcel);

  TimedEvents timed_;
  Launches launches_;
  Flows flows_;
  SpillSort links_{size_t{2} << 20};
  SpillSort queue_waits_{size_t{1} << 20};
  SpillSort requests_{size_t{4} << 20};  // statements, activities, batches, members
  SpillSort scopes_{size_t{1} << 20};
  SpillSort samples_{size_t{4} << 20};  // with waits, by time
  RowWriter row_;
  std::unordered_map<Key, Key> renamed_queues_;
  std::unordered_map<Key, Key> renamed_threads_;
  std::unordered_set<Key> ownerless_queues_;
  // Of each thread's events that start at zero, and of its others.
  std::unordered_map<Key, std::array<TimeRange, 2>> thread_ranges_;
  TimeCheck times_;
  Edges edges_ = Edges::rounded;
  std::optional<Verdict> verdict_;  // until another event comes
  bool has_unbound_points_ = false;
};

}  // namespace skein
