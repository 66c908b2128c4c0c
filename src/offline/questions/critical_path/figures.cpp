#include "questions/critical_path/figures.hpp"

#include "base/bytes.hpp"
#include "model/words.hpp"

namespace skein::questions {
namespace {

constexpr const char* after_launch = "(from launch to start)";

}  // namespace

bool GpuLead::covers(int64_t tid, Nanos time) const {
  const auto stretch = std::ranges::lower_bound(stretches, time, std::greater(), &TimeRange::start);
  return stretch != stretches.end() && time < stretch->end &&
         std::ranges::binary_search(launchers, tid);
}

void CriticalPath::add(const GpuOp& op) {
  const Arrival arrival = {op.queue,
                           0,
                           op.start,
                           history_.places.names.number_of(op.name),
                           op.launch.thread,
                           std::min(op.launch.start + op.launch.duration, op.start),
                           op.id,
                           op.awaited_id,
                           op.awaited_end};
  arrivals_.add(-op.end(), bytes_of(arrival));
  if (op.launch.thread != 0 && launchers_.insert(op.launch.thread).second)
    candidates_.insert(op.launch.thread);
}

void CriticalPath::add(const Link& link) {
  if (link.from.thread == link.to.thread || link.from.thread == 0 || link.to.thread == 0) return;
  // A sender that lasts beyond the target's start sent it on its way at some time before.
  const Arrival arrival = {
      0, link.to.thread,   link.to.start,
      0, link.from.thread, std::min(link.from.start + link.from.duration, link.to.start)};
  arrivals_.add(-link.to.start, bytes_of(arrival));
  candidates_.insert({link.from.thread, link.to.thread});
}

std::vector<ShareRow> CriticalPath::rows() {
  if (arrivals_.size() == 0) return {};
  arrivals_.drain([&](int64_t key, std::string_view record) {
    const auto arrival = ByteReader(record).plain<Arrival>();
    reached_ == time_limit ? start_walk(-key, arrival) : pass(-key, arrival);
    if (arrival.queue == 0) return;
    Nanos& next = next_starts_.try_emplace(catalog_.queues.at(arrival.queue).process, time_limit)
                      .first->second;
    next = std::min(next, arrival.start);
  });
  if (op_ && op_->sender != 0) {
    wait_since(op_->sent, after_launch);
    thread_ = op_->sender;
  }
  if (thread_ != 0) run_on_thread_since(catalog_.info.start);
  wait_since(catalog_.info.start, "(before the first operation)");

  std::vector<ShareRow> all;
  for (const auto& [place, sum] : by_place_)
    all.push_back({"cpu", history_.places.name_of(place), sum});
  for (const auto& [name, sum] : by_kernel_)
    all.push_back({"gpu", history_.places.names[static_cast<uint32_t>(name)], sum});
  for (const auto& [name, sum] : gaps_) all.push_back({"gap", std::string(name), sum});
  merge_and_sort(all);
  return all;
}

GpuLead CriticalPath::lead() {
  end_stretch();
  for (const Key thread : launchers_) lead_.launchers.push_back(catalog_.threads.at(thread).tid);
  std::ranges::sort(lead_.launchers);
  return std::move(lead_);
}

// Samples are too far apart to tell what a thread does during a short one.
void CriticalPath::end_stretch() {
  const Nanos least =
      std::max<Nanos>(20'000'000, (catalog_.info.end - catalog_.info.start) / 10'000);
  const TimeRange stretch = std::exchange(stretch_, {});
  if (!stretch.empty() && stretch.end - stretch.start >= least) lead_.stretches.push_back(stretch);
}

void CriticalPath::start_walk(Nanos time, const Arrival& last) {
  reached_ = -time_limit;
  for (const Key thread : candidates_) {
    if (history_.end_of(thread) <= reached_) continue;
    thread_ = thread;
    reached_ = history_.end_of(thread);
  }
  if (last.queue != 0 && (thread_ == 0 || time >= reached_))
    return run_on_gpu(reached_ = time, last);
  if (thread_ == 0) std::tie(thread_, reached_) = std::tie(last.target, time);
  pass(time, last);
}

void CriticalPath::pass(Nanos time, const Arrival& arrival) {
  if (time > reached_) return;
  if (op_ && op_->sender != 0 && time < op_->sent) {
    wait_since(op_->sent, after_launch);
    thread_ = op_->sender;
    op_.reset();
  }
  if (arrival.queue != 0) {
    const Queue& queue = catalog_.queues.at(arrival.queue);
    if (op_) {
      if (!holds_up_op(arrival)) return;
      wait_since(time, arrival.id == op_->awaited_id && arrival.id != 0 ? "(from queue to queue)"
                                                                        : "(between operations)");
    } else {
      if (queue.process != catalog_.threads.at(thread_).process || !thread_waits_for(time, arrival))
        return;
      run_on_thread_since(time);
    }
    return run_on_gpu(time, arrival);
  }

  // A thread that was busy until then has not waited for the link.
  if (op_ || arrival.target != thread_) return;
  const History::Stay before = history_.at(thread_, time - 1);
  if (before.start > arrival.sent) return;
  run_on_thread_since(time);
  wait_since(arrival.sent, "(from thread to thread)");
  thread_ = arrival.sender;
}

// The operation that the walk is at waits for its own queue, and for what it was told to. Other
// work can only keep the device from it, which shows in a start that comes long after both.
bool CriticalPath::holds_up_op(const Arrival& earlier) const {
  constexpr Nanos prompt_start = 30'000;
  if (earlier.queue == op_->queue) return true;
  if (op_->awaited_id != 0) {
    if (earlier.id == op_->awaited_id) return true;
    const Nanos delay = op_->start - op_->awaited_end;
    if (delay >= 0 && delay < prompt_start) return false;
  }
  return catalog_.queues.at(earlier.queue).device == catalog_.queues.at(op_->queue).device;
}

bool CriticalPath::thread_waits_for(Nanos end, const Arrival& op) {
  const History::Stay stay = history_.behind(thread_, end - 1);
  if (may_wait_for_gpu(history_.places[stay.place].role) || thread_polls_at(end - 1)) return true;

  // Most polls are not recorded. But a thread that does nothing new while the GPU works, and goes
  // on as soon as that has run dry, could not have gone on much sooner by being faster itself.
  constexpr Nanos least_wait = 1'000'000;
  const Nanos goes_on = std::min(stay.end, reached_);
  const auto next = next_starts_.find(catalog_.queues.at(op.queue).process);
  if (op.sender == 0 || (next != next_starts_.end() && next->second < goes_on)) return false;
  const Nanos waited = end - std::max(stay.start, op.sent);
  return waited >= least_wait && goes_on - end <= waited / 10;
}

// Whether the calls on both sides of that time ask if the GPU is done.
bool CriticalPath::thread_polls_at(Nanos time) {
  const auto is_poll = [&](const History::Stay& stay) {
    const Place& place = history_.places[stay.place];
    return place.role == Role::call &&
           has_any(history_.places.names[place.name],
                   {"EventQuery", "StreamQuery", "FenceStatus", "QueryPoolResults", "signal_load"});
  };
  const History::Stay stay = history_.at(thread_, time);
  return is_poll(stay) ||
         (stay.start > -time_limit && stay.end < time_limit &&
          is_poll(history_.at(thread_, stay.end)) && is_poll(history_.at(thread_, stay.start - 1)));
}

void CriticalPath::run_on_gpu(Nanos end, const Arrival& op) {
  constexpr Nanos long_gap = 1'000'000;
  if (thread_ != 0 || stretch_.start - long_gap > end) end_stretch();
  stretch_.include({op.start, end});
  by_kernel_[op.name].add(op.start, end - op.start);
  trail_.add_to_path({.queue = op.queue}, {op.start, end});
  reached_ = op.start;
  thread_ = 0;
  op_ = op;
}

void CriticalPath::run_on_thread_since(Nanos time) {
  history_.for_each(&History::behind, thread_, time, reached_, [&](const History::Stay& stay) {
    by_place_[stay.place].add(stay.start, stay.end - stay.start);
  });
  const Thread& thread = catalog_.threads.at(thread_);
  if (time < reached_) trail_.add_to_path({thread.process, thread.tid}, {time, reached_});
  reached_ = std::min(reached_, time);
}

void CriticalPath::wait_since(Nanos time, const char* what) {
  if (time < reached_) gaps_[what].add(time, reached_ - time);
  reached_ = std::min(reached_, time);
}

}  // namespace skein::questions
