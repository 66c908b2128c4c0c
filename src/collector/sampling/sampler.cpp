#include "collector/sampling/sampler.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"
#include "collector/proc.hpp"
#include "live/clock.hpp"

namespace skein::collector {
namespace {

// Empty if nothing stands in the way.
std::string_view obstacle_to_looks() {
  std::error_code missing;
  if (std::filesystem::read_symlink("/proc/self", missing) != std::to_string(getpid()))
    return "/proc is not that of Skein's pid namespace; mount it anew";
  if (ThreadFiles(getpid(), getpid()).times().value_or(ThreadTimes()).turns == 0)
    return "/proc has no schedstat for threads; use a kernel with CONFIG_SCHED_INFO";
  return "";
}

// On a busy machine, a thread that wakes would otherwise wait for the program's thread to block,
// and so see it mostly then. From Linux 6.12 on, one that asks for short turns goes first. Its
// share of the processor stays the same.
void ask_for_short_turns() {
  // struct sched_attr, which only the latest C libraries have.
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
  } attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
      attributes.policy != SCHED_OTHER)
    return;
  attributes.runtime = 100'000;  // the shortest, in nanoseconds
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

// Once the thread that a ring was opened for has ended, the looks alone empty it.
void drop_hung_up(std::span<pollfd> rings, std::span<const pollfd> polled) {
  for (size_t i = 0; i < polled.size(); ++i) {
    if ((polled[i].revents & POLLHUP) != 0) rings[i].fd = -1;
  }
}

}  // namespace

Sampler::Sampler(const Options& options, const live::Gate& gate, int64_t running_pid)
    : options_(options.samples),
      gate_(gate),
      stop_signal_(eventfd(0, EFD_CLOEXEC), "an eventfd"),
      pace_(options, usable_processors()) {
  if (!stop_signal_.is_open()) throw Error("no descriptor is left", "raise `ulimit -n`");
  const std::string_view obstacle = obstacle_to_looks();
  std::vector<int64_t> pids;
  if (running_pid != 0) {
    pids = descendants_of(running_pid);
    pids.insert(pids.begin(), running_pid);
    std::erase(pids, getpid());
  }
  open_rings(pids);
  if (obstacle.empty()) {
    prober_.emplace(options_, code_, tasks_ ? &*tasks_ : nullptr, harvest_,
                    [this] { empty_rings(); });
    for (const int64_t pid : pids) prober_->follow(pid, false);
  } else {
    harvest_.findings.add("no_wait_stacks", 1,
                          fmt::format("Waits cannot be looked at: {}.", obstacle));
  }
  if (running_pid != 0) start(running_pid);
}

Sampler::~Sampler() {
  eventfd_write(stop_signal_.descriptor(), 1);
  if (thread_.joinable()) thread_.join();
}

void Sampler::open_rings(std::span<const int64_t> pids) {
  std::vector<Task> threads;
  std::vector<int64_t> tids;
  for (const int64_t pid : pids) {
    for (const int64_t tid : threads_of(pid)) {
      threads.push_back({pid, tid, ThreadFiles(pid, tid).status().name});
      tids.push_back(tid);
    }
  }
  if (!pids.empty() && tids.empty()) return;
  try {
    rings_ = PerfRing::open_all(options_, tids);
  } catch (const Error& error) {
    harvest_.findings.add(options_.is_dense ? "sampling_refused" : "no_cpu_stacks", 1,
                          fmt::format("Running threads have no stacks: {}.", error.what()));
    return;
  }
  tasks_.emplace(options_.period(), gate_, code_, harvest_);
  for (const Task& task : threads) tasks_->adopt(task);
  for (const int64_t pid : pids) code_.read_from_proc(pid);
}

void Sampler::follow(int64_t started_pid, int64_t helper_pid) {
  started_pid_ = started_pid;
  if (prober_) {
    prober_->follow(started_pid, true);
    prober_->follow_orphans(helper_pid);
  }
  start(started_pid);
}

void Sampler::start(int64_t pid) {
  throttling_.emplace(pid);
  throttled_ = throttling_->total();
  started_ = flushed_ = live::monotonic_ns();
  thread_ = std::thread([this] { keep_looking(); });
}

Nanos Sampler::age_at(Nanos now) const {
  return std::max<Nanos>(now - gate_.open_since().value_or(started_), 0);
}

// A sample of Python has to be completed at once. Others may wait until a quarter of a ring is
// full.
Nanos Sampler::rest_from_samples(Nanos now) const {
  if (!tasks_) return 0;
  // It outlasts the thinning of a long run.
  const Nanos lately = 100 * options_.period();
  const Nanos rest = std::min(
      static_cast<Nanos>(rings_[0].size() / 4 / (options_.stack_size + 128)) * options_.period(),
      Nanos{500'000'000});
  return now - tasks_->last_python_sample < lately || now - tasks_->last_sample > rest ? 0 : rest;
}

void Sampler::keep_looking() {
  constexpr Nanos while_paused = 20'000'000;
  ask_for_short_turns();
  // The signal to stop, the handles of processes, and the rings unless it rests from them.
  std::vector<pollfd> watched = {{stop_signal_.descriptor(), POLLIN}};
  std::vector<pollfd> rings;
  for (const PerfRing& ring : rings_) rings.push_back({ring.descriptor(), POLLIN});
  bool has_ending = false;
  Nanos next_look = 0;
  Nanos cpu = own_cpu_time();
  while (watched[0].revents == 0) {
    std::unique_lock lock(mutex_);
    const bool is_look_due = has_ending || live::monotonic_ns() >= next_look;
    if (is_look_due || options_.is_dense) read_throttling();
    // Samples cost what their rate makes them cost, so they do not slow the looks down.
    const Nanos cpu_before = own_cpu_time();
    empty_rings();
    cpu += own_cpu_time() - cpu_before;
    if (has_ending && prober_) prober_->note_endings();
    const Nanos now = live::monotonic_ns();
    if (is_look_due) {
      const Activity activity = look();
      const Nanos used = own_cpu_time();
      const Nanos interval =
          pace_.interval_after(used - std::exchange(cpu, used), age_at(now), activity);
      next_look = now + (gate_.is_open() && prober_ ? interval : while_paused);
    }
    watched.resize(1);
    if (prober_) prober_->add_handles(watched);
    const size_t first_ring = watched.size();
    const Nanos rest = rest_from_samples(now);
    if (rest == 0) std::ranges::copy(rings, std::back_inserter(watched));
    lock.unlock();

    const Nanos next_wake = rest == 0 ? next_look : std::min(next_look, now + rest);
    const timespec timeout = {0, std::max<Nanos>(next_wake - live::monotonic_ns(), 0)};
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
    has_ending =
        std::ranges::any_of(std::span(watched).subspan(1, first_ring - 1), &pollfd::revents);
    drop_hung_up(rings, std::span(watched).subspan(first_ring));
  }
}

Activity Sampler::look() {
  Activity activity;
  if (tasks_) tasks_->thinning = pace_.thinning_at(age_at(live::monotonic_ns()));
  if (prober_ && gate_.paused_since()) prober_->pause();
  if (prober_ && !gate_.paused_since()) activity = prober_->look(throttled_);
  if (tasks_) tasks_->forget_ended();
  return activity;
}

// Before the records, whose waits for a processor it may explain.
void Sampler::read_throttling() {
  const Nanos total = throttling_->total();
  if (total <= throttled_) return;
  if (tasks_) tasks_->see_throttled(live::monotonic_ns(), total - throttled_);
  throttled_ = total;
}

// A thread moves among processors, so its records must be merged from all rings.
void Sampler::empty_rings() {
  const Nanos now = live::monotonic_ns();
  places_.clear();
  for (PerfRing& ring : rings_) ring.find_records(now, places_);
  std::ranges::stable_sort(places_, {}, &PerfRing::RecordAt::time);
  for (const auto& [time, ring, offset] : places_) {
    try {
      tasks_->take(ring->record_at(offset), time);
    } catch (const Malformed&) {
      ++harvest_.lost;
    }
  }
  for (PerfRing& ring : rings_) ring.release();
}

std::optional<std::vector<int64_t>> Sampler::processes() {
  const std::scoped_lock lock(mutex_);
  return prober_ ? std::optional(prober_->processes()) : std::nullopt;
}

Harvest Sampler::take(bool gives_all) {
  if (!thread_.joinable()) return {};
  const std::scoped_lock lock(mutex_);
  const Nanos now = live::monotonic_ns();
  read_throttling();
  empty_rings();
  // The collector is about to forget the processes that have ended, so all of theirs must come now.
  look();
  if (gives_all || now - flushed_ >= pace_.piece_at(age_at(now))) {
    flushed_ = now;
    if (prober_) prober_->flush();
    if (tasks_) tasks_->flush(now);
  }
  return std::exchange(harvest_, {});
}

void Sampler::hand_over(const Harvest& harvest, store::LiveDecoder& decoder) const {
  store::ParcelBuilder& builder = decoder.builder();
  store::ProcessTable& processes = decoder.processes();
  const auto keep = [&](std::string_view text) { return builder.parcel.keep(text); };
  for (const ModuleText& module : harvest.modules)
    builder.stacks.add_module(module.build_id, module.path);
  for (const Process& process : harvest.processes)
    processes.observe(process, /*keeps_command=*/process.pid == started_pid_);

  std::span<const live::CodeAddress> frames = harvest.frames;
  for (const auto& [task, time, period, count, depth, hardware] : harvest.samples) {
    builder.parcel.cpu_samples.push_back({processes.observe(task.pid, time), task.tid,
                                          keep(task.name), time, period,
                                          builder.stacks.add_stack(frames.first(depth)), count,
                                          hardware[0], hardware[1], hardware[2]});
    frames = frames.subspan(depth);
    decoder.flush_if_full();
  }
  static const Blockage unknown;
  for (const auto& [task, start, end, seen, switches, is_estimate] : harvest.waits) {
    const Blockage& blockage = seen ? *seen : unknown;
    const bool preempted = blockage.reason == WaitReason::preempted;
    builder.parcel.cpu_waits.push_back(
        {processes.observe(task.pid, start), task.tid, keep(task.name), start, end - start,
         preempted, preempted ? WaitReason::unknown : blockage.reason,
         builder.stacks.add_stack(blockage.frames), keep(blockage.object), blockage.call,
         blockage.awaited_tid, switches, is_estimate});
    decoder.flush_if_full();
  }
  for (const auto& [pid, last_seen, ended] : harvest.endings)
    processes.note_seen(pid, last_seen, ended);

  for (const Finding& finding : harvest.findings.all()) builder.findings.add(finding);
  if (options_.is_dense) {
    builder.findings.add("samples_lost", harvest.lost,
                         "Samples or context switches came faster than they could be taken; lower "
                         "--sample-rate or --sample-stack, or raise `ulimit -l`.");
  } else {
    builder.findings.add("samples_thinned", harvest.lost,
                         "Samples came faster than they could be taken. Their time shows as (not "
                         "sampled); --sample has larger buffers.");
  }
}

}  // namespace skein::collector
