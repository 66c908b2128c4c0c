#include "questions/waits/figures.hpp"

#include <set>

#include "base/bytes.hpp"
#include "model/sums.hpp"
#include "model/words.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {
namespace {

// Past these, objects are no longer told apart.
constexpr size_t most_kinds = 100'000;
constexpr size_t most_locks = 1000;
constexpr std::string_view other_objects = "(others)";

// As an event loop, a listener or a thread for signals does.
bool awaits_work(const CpuWait& wait) {
  return wait.object.starts_with("listening on ") || wait.object == "several sockets" ||
         has_any(wait.call, {"accept", "sigtimedwait", "pause"});
}

template <class Item>
const Item& largest_of(const std::map<Item, Nanos>& times) {
  return std::ranges::max_element(times, {}, [](const auto& each) { return each.second; })->first;
}

}  // namespace

uint32_t WaitFiguresBuilder::thread_of(const auto& event, TimeRange range) {
  const auto [place, is_new] =
      thread_numbers_.try_emplace({event.process, event.tid}, threads_.size());
  if (is_new) {
    threads_.push_back({event.process, event.tid});
    thread_times_.push_back(0);
    cpu_.try_emplace(event.process);
  }
  PursuedThread& thread = threads_[place->second];
  if (!event.thread_name.empty() && thread.name != event.thread_name)
    thread.name = event.thread_name;
  thread.first = std::min(thread.first, range.start);
  thread.last = std::max(thread.last, range.end);
  add_to(thread_times_[place->second], range.end - range.start);
  return place->second;
}

uint32_t WaitFiguresBuilder::number_of(Kind kind) {
  if (kinds_.size() >= most_kinds && !kind.object.empty() && !kind_numbers_.contains(kind))
    kind.object = other_objects;
  const auto [place, is_new] = kind_numbers_.try_emplace(std::move(kind), kinds_.size());
  if (is_new) kinds_.push_back(&place->first);
  return place->second;
}

void WaitFiguresBuilder::add(const Parcel& parcel) {
  for (const CpuWait& wait : parcel.cpu_waits) add(wait);
  for (const CpuSample& sample : parcel.cpu_samples) {
    const Nanos period = std::clamp<Nanos>(sample.period, 0, time_limit / 2);
    const uint32_t thread = thread_of(sample, {sample.time - period, sample.time});
    add_to(cpu_[sample.process], period);
    events_.add(sample.time, bytes_of(ThreadEvent{period, 0, thread, number_of({sample.stack})}));
  }
}

void WaitFiguresBuilder::add(const CpuWait& wait) {
  using enum WaitReason;
  // A look that catches a wait may be far from both of its edges.
  constexpr Nanos brief = 4'000'000;
  const WaitReason reason = wait.reason();
  ThreadEvent event = {
      .length = wait.duration,
      .awaited_tid = wait.awaited_tid,
      .thread = thread_of(wait, {wait.start, wait.end()}),
      .doing = number_of({wait.stack, reason, std::string(wait.object), awaits_work(wait)}),
      .is_wait = true,
      // A shell awaits SIGCHLD, and make or ninja their jobs' pipes.
      .may_await_child = (reason == child && wait.object.empty()) || wait.call == "rt_sigsuspend" ||
                         (reason == pipe && has_any(wait.call, {"poll", "select"})),
      .is_brief = reason == lock && wait.is_estimate &&
                  (wait.switches > 1 || (wait.switches == 1 && wait.duration < brief))};
  Sum& sum = waits_[{event.thread, event.doing}];
  add_to(sum.time, wait.duration);
  sum.count += wait.switches;
  has_estimates_ |= wait.is_estimate;
  if (reason == preempted && wait.object == cpu_limit_object) add_to(limited_, wait.duration);

  if (reason == lock || reason == gil) {
    std::pair key(wait.process, std::string(wait.object));
    if (locks_.size() >= most_locks && !locks_.contains(key)) key.second = other_objects;
    Lock& own =
        locks_.try_emplace(key, Lock{static_cast<uint32_t>(locks_.size() + 1)}).first->second;
    event.lock = own.number;
    own.count += wait.switches;
    add_to(own.waits[{event.thread, event.doing}], wait.duration);
    if (wait.awaited_tid != 0) add_to(own.by_holder[wait.awaited_tid], wait.duration);
  }
  events_.add(wait.start, bytes_of(event));
}

std::vector<Doing> WaitFiguresBuilder::doings_of(const Pursuit::Times& times,
                                                 const CallStacks& code) const {
  struct Parts {
    Nanos time = 0;
    std::map<std::pair<std::string_view, uint32_t>, Nanos> lines;
    std::map<std::string_view, Nanos> objects;
    std::map<uint32_t, Nanos> threads;
  };
  static const Frame nowhere;
  // Running time is divided by function, and a wait by its line. Where there are no names, the
  // thread's is all that tells one from another.
  std::map<std::tuple<std::optional<WaitReason>, std::string_view, uint32_t, std::string_view>,
           Parts>
      groups;
  for (const auto& [key, time] : times) {
    const Kind& kind = *kinds_[key.second];
    const Frame* found = own_frame_of(code, kind.stack);
    const Frame& frame = found != nullptr ? *found : nowhere;
    Parts& parts = groups[{
        kind.reason, frame.function, kind.reason ? frame.line : 0,
        frame.module == 0 && frame.file.empty() ? std::string_view(threads_[key.first].name) : ""}];
    add_to(parts.time, time);
    add_to(parts.lines[{frame.file, frame.line}], time);
    add_to(parts.objects[kind.object], time);
    add_to(parts.threads[key.first], time);
  }
  std::vector<Doing> doings;
  for (const auto& [key, parts] : groups) {
    const auto& [file, line] = largest_of(parts.lines);
    const PursuedThread& thread = threads_[largest_of(parts.threads)];
    doings.push_back({std::get<0>(key), std::string(std::get<1>(key)), std::string(file), line,
                      std::string(largest_of(parts.objects)), thread.name, thread.tid, parts.time});
  }
  std::ranges::stable_sort(doings, std::greater(), &Doing::time);
  return doings;
}

bool WaitFiguresBuilder::is_idle(ThreadAndKind key, const Pursuit& pursuit,
                                 int64_t root_pid) const {
  using enum WaitReason;
  const Kind& kind = *kinds_[key.second];
  if (kind.awaits_work) return true;
  if (kind.reason == lock || kind.reason == disk || kind.reason == gil ||
      kind.reason == preempted || threads_[key.first].tid == root_pid)
    return false;
  const Nanos time = waits_.at(key).time;
  const auto matters_in = [&](const Pursuit::Times& times) {
    const auto found = times.find(key);
    return found != times.end() && found->second >= time / 4;
  };
  if (std::ranges::any_of(pursuit.holders,
                          [&](const auto& each) { return matters_in(each.second); }))
    return false;
  if (kind.reason == child) return true;
  return !matters_in(pursuit.path) &&
         (kind.reason == condition || time >= thread_times_[key.first] / 10 * 9);
}

void WaitFiguresBuilder::find_sites(const Catalog& catalog, const Pursuit& pursuit,
                                    int64_t root_pid, WaitFigures& figures) const {
  struct Parts {
    Sum sum;
    std::map<std::string_view, Nanos> objects;
    std::set<uint32_t> threads;
  };
  static const Frame nowhere;
  std::map<std::tuple<bool, WaitReason, std::string_view, std::string_view, uint32_t>, Parts>
      groups;
  std::vector<Nanos> at_work = thread_times_;
  for (const auto& [key, sum] : waits_) {
    const Kind& kind = *kinds_[key.second];
    const Frame* found = own_frame_of(catalog.code, kind.stack);
    const Frame& frame = found != nullptr ? *found : nowhere;
    const bool idles = is_idle(key, pursuit, root_pid);
    Parts& parts = groups[{idles, kind.reason.value_or(WaitReason::unknown), frame.function,
                           frame.file, frame.line}];
    add_to(parts.sum.time, sum.time);
    parts.sum.count += sum.count;
    add_to(parts.objects[kind.object], sum.time);
    parts.threads.insert(key.first);
    if (idles || kind.reason == WaitReason::child)
      at_work[key.first] -= std::min(sum.time, at_work[key.first]);
  }
  for (const auto& [key, parts] : groups) {
    const auto& [idles, reason, function, file, line] = key;
    figures.sites.push_back({reason, std::string(function), std::string(file), line,
                             std::string(largest_of(parts.objects)), parts.sum.time,
                             parts.sum.count, idles, parts.objects.size(), parts.threads.size()});
  }
  std::ranges::stable_sort(figures.sites, std::greater(), &WaitSite::time);
  for (const Nanos time : at_work) add_to(figures.at_work, time);
  const Nanos longest = at_work.empty() ? 0 : std::ranges::max(at_work);
  figures.working_threads =
      std::ranges::count_if(at_work, [&](Nanos time) { return time >= longest / 10; });
}

std::vector<Contention> WaitFiguresBuilder::contentions(const Catalog& catalog,
                                                        const Pursuit& pursuit) const {
  std::vector<Contention> rows;
  for (const auto& [key, lock] : locks_) {
    Contention row = {key.second, catalog.processes.at(key.first).pid, 0, lock.count,
                      doings_of(lock.waits, catalog.code)};
    for (const Doing& waiter : row.waiters) add_to(row.time, waiter.time);
    if (const auto held = pursuit.holders.find(lock.number); held != pursuit.holders.end())
      row.holders = doings_of(held->second, catalog.code);
    if (!lock.by_holder.empty()) row.holder_tid = largest_of(lock.by_holder);
    rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(rows, std::greater(), &Contention::time);
  return rows;
}

WaitFigures WaitFiguresBuilder::finish(const Catalog& catalog) {
  if (threads_.empty()) return {};
  const ProcessTree tree(catalog, cpu_);
  WaitFigures figures = {
      .processes = tree.rows(), .limited = limited_, .has_estimates = has_estimates_};
  // Without waits, a thread's time cannot be followed.
  if (waits_.empty()) return figures;
  const Pursuit pursuit = pursue(events_, threads_, tree, {catalog.info.start, catalog.info.end});
  figures.path = doings_of(pursuit.path, catalog.code);
  figures.locks = contentions(catalog, pursuit);
  find_sites(catalog, pursuit, tree.root()->pid, figures);
  return figures;
}

}  // namespace skein::questions
