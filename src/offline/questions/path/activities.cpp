#include "questions/path/activities.hpp"

#include "base/bytes.hpp"
#include "model/sums.hpp"
#include "model/words.hpp"

namespace skein::questions {

Stint Activities::stint_in(std::string_view record) {
  return ByteReader(record).plain<Stint>();
}

uint32_t Activities::thread_of(const auto& event, TimeRange range) {
  auto [place, end] = by_tid_.equal_range(event.tid);
  while (place != end && threads_[place->second].process != event.process) ++place;
  if (place == end) {
    place = by_tid_.emplace(event.tid, threads_.size());
    threads_.push_back({event.process, event.tid});
  }
  SeenThread& thread = threads_[place->second];
  if (!event.thread_name.empty() && thread.name != event.thread_name)
    thread.name = event.thread_name;
  thread.life.include(range);
  add_to(thread.time, range.end - range.start);
  return place->second;
}

uint32_t Activities::number_of(Activity activity) {
  // Past this, objects are no longer told apart.
  constexpr size_t most = 100'000;
  if (activities_.size() >= most && !activity.object.empty() && !numbers_.contains(activity))
    activity.object = "(others)";
  const auto [place, is_new] = numbers_.try_emplace(std::move(activity), activities_.size());
  if (is_new) activities_.push_back(&place->first);
  return place->second;
}

Activities::Numbers Activities::add(const CpuSample& sample) {
  const Nanos period = std::clamp<Nanos>(sample.period, 0, time_limit / 2);
  const uint32_t thread = thread_of(sample, {sample.time - period, sample.time});
  const auto [known, is_new] = running_.try_emplace(sample.stack);
  if (is_new) known->second = number_of({sample.stack});
  stints_.add({thread, sample.time}, bytes_of(Stint{period, 0, known->second}));
  return {thread, known->second};
}

Activities::Numbers Activities::add(const CpuWait& wait) {
  using enum WaitReason;
  // A look that catches a wait may be far from both of its edges.
  constexpr Nanos brief = 4'000'000;
  const WaitReason reason = wait.reason();
  const uint32_t thread = thread_of(wait, {wait.start, wait.end()});
  const Stint stint = {
      .length = wait.duration,
      .awaited_tid = wait.awaited_tid,
      .activity = number_of({
          .stack = wait.stack,
          .reason = reason,
          .object = std::string(wait.object),
          .awaits_work = wait.object.starts_with("listening on ") ||
                         wait.object == "several sockets" ||
                         has_any(wait.call, {"accept", "sigtimedwait", "pause"}),
          // A shell awaits SIGCHLD, and make or ninja their jobs' pipes.
          .may_await_child = (reason == child && wait.object.empty()) ||
                             wait.call == "rt_sigsuspend" ||
                             (reason == pipe && has_any(wait.call, {"poll", "select"})),
      }),
      .switches = static_cast<uint16_t>(std::min<uint32_t>(wait.switches, UINT16_MAX)),
      .is_wait = true,
      .is_brief = reason == lock && wait.is_estimate &&
                  (wait.switches > 1 || (wait.switches == 1 && wait.duration < brief))};
  stints_.add({thread, wait.start}, bytes_of(stint));
  return {thread, stint.activity};
}

std::optional<uint32_t> Activities::living(int64_t tid, Nanos time) const {
  for (auto [place, end] = by_tid_.equal_range(tid); place != end; ++place) {
    const TimeRange life = threads_[place->second].life;
    if (life.start <= time && time < life.end) return place->second;
  }
  return std::nullopt;
}

}  // namespace skein::questions
