#include "questions/waits/figures.hpp"

#include <set>

#include "model/sums.hpp"
#include "model/timeless.hpp"
#include "questions/shared/largest.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {
namespace {

// Past this, locks are no longer told apart.
constexpr size_t most_locks = 1000;

}  // namespace

void WaitFiguresBuilder::add(const Parcel& parcel) {
  for (const CpuWait& wait : parcel.cpu_waits) add(wait);
  for (const CpuSample& sample : parcel.cpu_samples) {
    activities_.add(sample);
    add_to(cpu_[sample.process], std::clamp<Nanos>(sample.period, 0, time_limit / 2));
  }
}

void WaitFiguresBuilder::add(const CpuWait& wait) {
  const Activities::Numbers numbers = activities_.add(wait);
  cpu_.try_emplace(wait.process);
  Sum& sum = waits_[numbers];
  add_to(sum.time, wait.duration);
  sum.count += wait.switches;
  has_estimates_ |= wait.is_estimate;
  if (wait.reason() != WaitReason::lock && wait.reason() != WaitReason::gil) return;

  LockKey key(wait.process, wait.object);
  if (locks_.size() >= most_locks && !locks_.contains(key)) key.second = "(others)";
  Lock& lock = locks_[key];
  lock.count += wait.switches;
  add_to(lock.waits[numbers], wait.duration);
  if (wait.awaited_tid != 0) add_to(lock.by_holder[wait.awaited_tid], wait.duration);
}

void WaitFiguresBuilder::add_holders(const Scene& scene) {
  const Cast& cast = pursuit_->cast;
  for (const State& waiter : scene.states) {
    if (waiter.awaited == nobody || waiter.is_brief) continue;
    const Activity& wait = activities_[waiter.activity];
    const State* holder = scene.of(waiter.awaited);
    if ((wait.reason != WaitReason::lock && wait.reason != WaitReason::gil) || holder == nullptr ||
        holder->activity == no_activity)
      continue;
    // A sample from after the wait may be from after the lock was let go.
    if (holder->is_wait ? activities_[holder->activity].object == wait.object
                        : holder->end >= waiter.end)
      continue;
    if (const auto lock = locks_.find({cast.process(waiter), wait.object}); lock != locks_.end())
      add_to(lock->second.holders[{holder->thread, holder->activity}], scene.length);
  }
}

std::vector<Doing> WaitFiguresBuilder::doings_of(const Times& times, const CallStacks& code) const {
  struct Parts {
    Nanos time = 0;
    std::map<std::pair<std::string_view, uint32_t>, Nanos> lines;
    std::map<std::string_view, Nanos> objects;
    std::map<uint32_t, Nanos> threads;
  };
  static const Frame nowhere;
  // Running time is divided by function, and a wait by its line. Where there are no names, the
  // thread's is all that tells one from another. A name in Python needs its file.
  std::map<std::tuple<std::optional<WaitReason>, std::string_view, uint32_t, std::string_view>,
           Parts>
      groups;
  for (const auto& [key, time] : times) {
    const Activity& kind = activities_[key.second];
    const Frame* found = own_frame_of(code, kind.stack);
    const Frame& frame = found != nullptr ? *found : nowhere;
    std::string_view home;
    if (frame.language == Language::python) home = frame.file;
    if (frame.module == 0 && frame.file.empty()) home = activities_.threads()[key.first].name;
    Parts& parts = groups[{kind.reason, frame.function, kind.reason ? frame.line : 0, home}];
    add_to(parts.time, time);
    add_to(parts.lines[{frame.file, frame.line}], time);
    add_to(parts.objects[kind.object], time);
    add_to(parts.threads[key.first], time);
  }
  std::vector<Doing> doings;
  for (const auto& [key, parts] : groups) {
    const auto& [file, line] = largest_of(parts.lines);
    const SeenThread& thread = activities_.threads()[largest_of(parts.threads)];
    doings.push_back({std::get<0>(key), std::string(std::get<1>(key)), std::string(file), line,
                      std::string(largest_of(parts.objects)), thread.name, thread.tid, parts.time});
  }
  std::ranges::stable_sort(doings, std::greater(), &Doing::time);
  return doings;
}

bool WaitFiguresBuilder::is_idle(Activities::Numbers key) const {
  using enum WaitReason;
  const Activity& kind = activities_[key.second];
  if (kind.awaits_work) return true;
  if (kind.reason == lock || kind.reason == disk || kind.reason == gil ||
      kind.reason == preempted || activities_.threads()[key.first].tid == tree_->root()->pid)
    return false;
  const Nanos time = waits_.at(key).time;
  const auto matters_in = [&](const Times& times) {
    const auto found = times.find(key);
    return found != times.end() && found->second >= time / 4;
  };
  if (std::ranges::any_of(locks_,
                          [&](const auto& each) { return matters_in(each.second.holders); }))
    return false;
  if (kind.reason == child) return true;
  return !matters_in(path_) &&
         (kind.reason == condition || time >= activities_.threads()[key.first].time / 10 * 9);
}

void WaitFiguresBuilder::find_sites(const Catalog& catalog, WaitFigures& figures) const {
  struct Parts {
    Sum sum;
    std::map<std::string_view, Nanos> objects;
    std::set<uint32_t> threads;
  };
  static const Frame nowhere;
  // Its reason, and the function, file and line.
  using Site = std::tuple<WaitReason, std::string_view, std::string_view, uint32_t>;
  std::map<std::pair<bool, Site>, Parts> groups;  // by whether it idles
  std::vector<Nanos> at_work;
  for (const SeenThread& thread : activities_.threads()) at_work.push_back(thread.time);
  std::vector<std::tuple<Activities::Numbers, Site, bool>> sites;
  std::set<Site> busy;
  for (const auto& [key, sum] : waits_) {
    const Activity& kind = activities_[key.second];
    const Frame* found = own_frame_of(catalog.code, kind.stack);
    const Frame& frame = found != nullptr ? *found : nowhere;
    const Site site = {kind.reason.value_or(WaitReason::unknown), frame.function, frame.file,
                       frame.line};
    const bool idles = pursuit_ && is_idle(key);
    sites.emplace_back(key, site, idles);
    if (!idles && frame.line != 0) busy.insert(site);
  }
  for (const auto& [key, site, seems_idle] : sites) {
    const Activity& kind = activities_[key.second];
    const Sum& sum = waits_.at(key);
    // The path leads through one worker at a time, but the others' sleep there is the same job.
    const bool shares_job =
        kind.reason == WaitReason::sleep && !kind.awaits_work && busy.contains(site);
    const bool idles = seems_idle && !shares_job;
    Parts& parts = groups[{idles, site}];
    add_to(parts.sum.time, sum.time);
    parts.sum.count += sum.count;
    add_to(parts.objects[kind.object], sum.time);
    parts.threads.insert(key.first);
    if (idles || kind.reason == WaitReason::child)
      at_work[key.first] -= std::min(sum.time, at_work[key.first]);
  }
  for (const auto& [key, parts] : groups) {
    const auto& [idles, site] = key;
    const auto& [reason, function, file, line] = site;
    figures.sites.push_back({reason, std::string(function), std::string(file), line,
                             std::string(largest_of(parts.objects)), parts.sum.time,
                             parts.sum.count, idles, parts.objects.size(), parts.threads.size()});
  }
  std::ranges::stable_sort(figures.sites, std::greater(), &WaitSite::time);
  if (!pursuit_) return;
  for (const Nanos time : at_work) add_to(figures.at_work, time);
}

std::vector<Contention> WaitFiguresBuilder::contentions(const Catalog& catalog) const {
  std::vector<Contention> rows;
  for (const auto& [key, lock] : locks_) {
    Contention row = {
        key.second, catalog.processes.at(key.first).pid, 0,
        lock.count, doings_of(lock.waits, catalog.code), doings_of(lock.holders, catalog.code)};
    for (const Doing& waiter : row.waiters) add_to(row.time, waiter.time);
    if (!lock.by_holder.empty()) row.holder_tid = largest_of(lock.by_holder);
    rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(rows, std::greater(), &Contention::time);
  return rows;
}

const Pursuit* WaitFiguresBuilder::pursue(const Catalog& catalog) {
  if (activities_.threads().empty()) return nullptr;
  tree_.emplace(catalog, cpu_);
  // Only a damaged trace lasts for years, and sums of its times could overflow.
  constexpr Nanos longest_run = time_limit / 64;
  if (catalog.info.end - catalog.info.start > longest_run || is_timeless(catalog)) return nullptr;
  // A profile that has only samples does not tell when a thread waited, and its times may be made
  // up. A recording in which nothing waits is known by how its process ended.
  if (waits_.empty() && std::ranges::all_of(catalog.processes, [](const Process& process) {
        return process.ending == Ending::none;
      }))
    return nullptr;
  return &pursuit_.emplace(catalog, activities_, *tree_);
}

WaitFigures WaitFiguresBuilder::finish(const Catalog& catalog) {
  if (!tree_) return {};
  WaitFigures figures = {.processes = tree_->rows(), .has_estimates = has_estimates_};
  if (is_timeless(catalog)) {
    figures.processes.clear();
    find_sites(catalog, figures);
  }
  if (!pursuit_) return figures;
  for (const Scene& scene : pursuit_->scenes) {
    add_holders(scene);
    const Chain chain = pursuit_->follow(scene);
    if (!chain.empty() && chain.back()->activity != no_activity)
      add_to(path_[{chain.back()->thread, chain.back()->activity}], scene.length);
  }
  figures.path = doings_of(path_, catalog.code);
  figures.locks = contentions(catalog);
  find_sites(catalog, figures);
  return figures;
}

}  // namespace skein::questions
