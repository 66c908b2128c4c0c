#include "collector/sampling/prober.hpp"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/old_glibc.hpp"
#include "base/proc_files.hpp"
#include "base/process_times.hpp"
#include "collector/proc.hpp"
#include "collector/sampling/python/process.hpp"
#include "live/clock.hpp"

namespace skein::collector {
namespace {

// Among more threads than this, one that has slept through so many looks is passed over, for as
// long as its process's CPU time is explained without it.
constexpr size_t few_threads = 16;
constexpr int long_sleep = 8;

constexpr Nanos search_interval = 250'000'000;
constexpr Nanos naming_interval = 20'000'000;
constexpr size_t first_stack_copy = size_t{16} << 10;
constexpr size_t largest_stack_copy = size_t{512} << 10;

std::string why_hidden() {
  std::string scope = kernel_text("/proc/sys/kernel/yama/ptrace_scope");
  scope = scope.substr(0, scope.find('\n'));
  return scope.empty() || scope == "0"
             ? "it is another user's, or not dumpable; record as that user or with CAP_SYS_PTRACE"
             : fmt::format(
                   "kernel.yama.ptrace_scope is {}, or it is another user's; set that to 0, or "
                   "start the program with `skein record`",
                   scope);
}

}  // namespace

Prober::Prober(const SampleOptions& options, CodeMaps& code, Tasks* tasks, Harvest& harvest,
               std::function<void()> catch_up)
    : options_(options),
      code_(code),
      tasks_(tasks),
      harvest_(harvest),
      catch_up_(std::move(catch_up)),
      blockages_(
          family_,
          [this](const Task& task) { find_children(ThreadFiles(task.pid, task.tid).children()); }),
      has_hardware_counters_(options.is_dense && HardwareCounters(0, {}).are_open()),
      newest_pid_(search_interval),
      stack_room_(largest_stack_copy) {}

void Prober::follow(int64_t pid, bool is_new) {
  const Nanos now = live::monotonic_ns();
  Program program = {.pid = pid, .maps = {pid, now}};
  if (pid == getpid() || pid == helper_pid_ || programs_.contains(pid) ||
      clock_getcpuclockid(static_cast<pid_t>(pid), &program.clock) != 0)
    return;
  Process process = describe_process(pid, now);
  const ThreadStatus status = ThreadFiles(pid, pid).status();
  if (status.has_ended() && thread_count_of(pid) == 1) return;
  process.start = start_of(status.born, now);
  constexpr size_t most_handles = 64;
  File handle(open_pidfd(pid), "a pidfd");
  if (programs_.size() < most_handles && may_keep(handle)) program.handle = std::move(handle);
  program.cpu_told = is_new ? 0 : -1;
  program.is_in_container = is_in_inner_namespace(pid);
  family_[pid] = {process.parent_pid, process.name};
  if (tasks_ == nullptr || !is_new) harvest_.processes.push_back(process);
  find_threads(programs_.emplace(pid, std::move(program)).first->second, is_new);
  activity_.has_new_process = true;
}

Nanos Prober::start_of(Nanos born, Nanos seen) const {
  return looking_since_ && born >= *looking_since_ ? std::min(born, seen) : seen;
}

void Prober::follow_orphans(int64_t helper_pid) {
  helper_pid_ = helper_pid;
  own_files_.emplace(getpid(), getpid());
}

std::vector<int64_t> Prober::processes() const {
  std::vector<int64_t> pids;
  pids.reserve(programs_.size());
  for (const auto& [pid, program] : programs_) pids.push_back(pid);
  return pids;
}

void Prober::find_threads(Program& program, bool are_new) {
  for (const int64_t tid : threads_of(program.pid)) {
    if (program.threads.contains(tid)) continue;
    program.has_had_threads |= tid != program.pid;
    Thread thread = {{program.pid, tid}, {program.pid, tid}, live::monotonic_ns()};
    thread.is_new = are_new;
    if (has_hardware_counters_) thread.hardware = HardwareCounters(tid, {});
    family_[program.pid].tids[program.is_in_container ? thread.files.own_id() : tid] = tid;
    program.threads.emplace(tid, std::move(thread));
    ++thread_count_;
  }
}

void Prober::find_children(const std::string& list) {
  std::string_view rest = list;
  while (const std::optional<uint64_t> pid = take_number(rest))
    follow(static_cast<int64_t>(*pid), !was_paused_);
}

void Prober::add_handles(std::vector<pollfd>& handles) {
  for (auto& [pid, program] : programs_) {
    program.is_polled = program.handle.is_open();
    if (program.is_polled) handles.push_back({program.handle.descriptor(), POLLIN});
  }
}

void Prober::note_endings() {
  for (auto& [pid, program] : programs_) {
    if (pollfd ended = {program.handle.descriptor(), POLLIN}; poll(&ended, 1, 0) <= 0) continue;
    program.handle = File();
    program.ended = live::monotonic_ns();
    activity_.has_news = true;
  }
}

Activity Prober::look(Nanos throttled) {
  throttled_ = throttled;
  if (!looking_since_) looking_since_ = live::monotonic_ns();
  const bool may_have_grown = newest_pid_.may_have_changed() || was_paused_;
  if (may_have_grown && own_files_) find_children(own_files_->children());
  for (auto place = programs_.begin(); place != programs_.end();) {
    Program& program = place->second;
    if (look_at(program, may_have_grown)) {
      ++place;
      continue;
    }
    // Its handle would have told of an end before this look.
    if (program.is_polled && !program.ended) program.ended = live::monotonic_ns();
    count_short_threads(program);
    if (tasks_ == nullptr) code_.forget(program.pid);
    if (tasks_ == nullptr && program.last_seen != 0)
      harvest_.endings.push_back({program.pid, program.last_seen, program.ended});
    family_.erase(program.pid);
    place = programs_.erase(place);
  }
  was_paused_ = false;
  return std::exchange(activity_, {});
}

bool Prober::look_at(Program& program, bool may_have_grown) {
  // The process's clock first: then whatever it has beyond the threads' sums is a sleeper's.
  const Nanos now = live::monotonic_ns();
  const std::optional<Nanos> used = time_on(program.clock);
  const bool is_there = used && !program.ended;
  const Nanos cpu = std::max(used.value_or(0), program.cpu);
  const bool has_run = std::exchange(program.cpu, cpu) != cpu || !is_there;
  // Where one thread has ended and another begun, the numbers differ once the first is known.
  if (may_have_grown && is_there &&
      std::ranges::any_of(program.threads,
                          [](const auto& each) { return each.second.searches_owed > 0; }) &&
      std::cmp_not_equal(thread_count_of(program.pid), program.threads.size()))
    find_threads(program, !was_paused_);

  const auto is_sleeper = [&](const Thread& thread) {
    return thread_count_ > few_threads && thread.quiet_looks >= long_sleep;
  };
  std::vector<Thread*> sleepers;
  Nanos explained = 0;
  for (auto& [tid, thread] : program.threads) {
    is_sleeper(thread) ? sleepers.push_back(&thread) : look_at(program, thread);
    explained += thread.last.times.ran;
  }
  const bool is_full = has_run && (!is_there || cpu > explained + program.cpu_of_others ||
                                   now >= program.next_full_look);
  for (Thread* thread : sleepers) {
    explained -= thread->last.times.ran;
    is_full ? look_at(program, *thread) : see_unchanged(*thread, now, has_run);
    explained += thread->last.times.ran;
  }
  if (is_full) {
    program.cpu_of_others = std::max<Nanos>(cpu - explained, 0);
    program.next_full_look = now + search_interval;
  }

  if (program.cpu_told < 0) program.cpu_told = std::max<Nanos>(cpu - explained, 0);

  const bool is_alive = follow_up(program, may_have_grown);
  if (is_alive) program.last_seen = now;
  if (is_alive || !is_there || thread_count_of(program.pid) == 1) return is_alive;
  find_threads(program, true);
  return true;
}

bool Prober::follow_up(Program& program, bool may_have_grown) {
  bool is_alive = false;
  for (auto place = program.threads.begin(); place != program.threads.end();) {
    Thread& thread = place->second;
    is_alive |= !thread.has_ended;
    if (may_have_grown && !thread.has_ended && thread.searches_owed > 0) {
      find_children(thread.files.children());
      --thread.searches_owed;
    }
    if (thread.has_ended && place->first != program.pid) program.cpu_told += thread.last.times.ran;
    // The first thread stays listed until the whole process has ended.
    place =
        thread.has_ended && place->first != program.pid ? program.threads.erase(place) : ++place;
  }
  return is_alive;
}

void Prober::look_at(Program& program, Thread& thread) {
  if (thread.has_ended) return;
  const Nanos now = live::monotonic_ns();
  const std::optional<ThreadTimes> times = thread.files.times();
  if (!times) return end(program, thread);
  if (thread.blockage && *times == thread.last.times) return see_unchanged(thread, now, true);

  thread.quiet_looks = 0;
  thread.searches_owed = 2;
  activity_.has_news |= thread.blockage != nullptr || !thread.account;
  thread.blockage = find_blockage(program, thread, *times);
  if (!thread.has_ended && thread.named < now &&
      (now - thread.named >= naming_interval || now - thread.found < naming_interval))
    read_status(program, thread);
  const Look look = {now, *times, throttled_};
  if (!thread.account) {
    const Nanos start = start_of(thread.born, now - times->ran - times->delayed);
    thread.account.emplace(std::exchange(thread.is_new, false) ? Look{start, {}, throttled_}
                                                               : look);
    if (tasks_ != nullptr && was_paused_) tasks_->take_sampled(thread.task.tid);
  }
  if (thread.has_ended) return end(program, thread);
  if (!thread.blockage && tasks_ == nullptr) glimpse(program, thread, now);
  thread.last = look;
  if (thread.blockage) {
    activity_.has_news = true;
    thread.account->see_blocked(look, thread.blockage);
    if (has_exact_waits()) tasks_->see_blocked(thread.task.tid, now, thread.blockage);
  } else {
    thread.account->see_running(look);
    ++activity_.running_threads;
  }
  give_out(thread, false);
}

void Prober::see_unchanged(Thread& thread, Nanos now, bool has_process_run) {
  if (thread.has_ended) return;
  thread.quiet_looks = std::min(thread.quiet_looks + 1, long_sleep);
  if (std::exchange(thread.is_hidden, false)) {
    harvest_.findings.add("no_wait_stacks", 1,
                          fmt::format("The waits of {} have no stacks, and few have reasons: {}.",
                                      in_quotes(thread.task.name), why_hidden()));
  }
  if (has_process_run && thread.blockage->holder_address != 0) {
    const int64_t holder =
        blockages_.futexes.holder_at(thread.task, thread.blockage->holder_address);
    if (holder != thread.blockage->awaited_tid && holder != thread.task.tid) {
      auto changed = std::make_shared<Blockage>(*thread.blockage);
      changed->awaited_tid = holder;
      thread.blockage = std::move(changed);
      if (has_exact_waits()) tasks_->see_blocked(thread.task.tid, now, thread.blockage);
    }
  }
  thread.last.time = now;
  thread.last.throttled = throttled_;
  thread.account->see_still_blocked(thread.last, thread.blockage);
  if (!thread.account->stretches.empty()) give_out(thread, false);
}

SharedBlockage Prober::find_blockage(Program& program, Thread& thread, const ThreadTimes& times) {
  const auto [is_hidden, call] = thread.files.system_call();
  if (is_hidden || (call && call->pc == 0)) {
    const ThreadStatus status = thread.files.status();
    thread.has_ended = status.has_ended();
    if (thread.has_ended || status.state == 'R' || thread.files.times() != times) return nullptr;
    // A thread that is ending has no memory any more, and is hidden for that reason alone.
    catch_up_();
    thread.is_hidden = is_hidden && status.state == 'S';
    return std::make_shared<Blockage>(blockage_at(thread.files.wait_channel()));
  }
  thread.is_hidden = false;
  if (!call) return nullptr;

  const Task& task = thread.task;
  const CallMemory memory = memory_of(task.tid, *call);
  Walk found;
  char state = 0;
  for (const size_t size : {first_stack_copy, largest_stack_copy}) {
    const StackCopy stack = {{call->pc, call->sp},
                             read_memory(task.tid, call->sp, std::span(stack_room_).first(size)),
                             false};
    // If it has run meanwhile, the copies may be of another call, or of two different stacks.
    if (thread.files.times() != times) return nullptr;
    if (size == first_stack_copy) {
      // It may have loaded a library, or become another program, just before it blocked.
      catch_up_();
      state = read_status(program, thread);
    }
    found = tasks_ != nullptr ? walk(code_.of(task.pid), stack, harvest_.modules)
                              : program.maps.walk(code_, stack, harvest_.modules);
    if (stack.bytes.size() < size || found.frames.back().module != 0) break;
  }
  const CodeMap& code = code_.of(task.pid);
  if (PythonProcess* python = code.python(harvest_.modules)) {
    python->weave_wait(task, found);
    if (thread.files.times() != times) return nullptr;
  }
  auto blockage = std::make_shared<Blockage>(blockages_.describe(
      task, thread.files, *call, memory, found.addresses, code, harvest_.modules));
  // It still shows the call that it was in.
  if (state == 'T' || state == 't') *blockage = {WaitReason::other, "stopped"};
  blockage->frames = std::move(found.frames);
  if (blockage->awaited_tid == task.tid) blockage->awaited_tid = 0;
  return blockage;
}

void Prober::glimpse(Program& program, Thread& thread, Nanos now) {
  PythonProcess* python = program.maps.python(code_, harvest_.modules);
  if (python == nullptr || thread.last.time == 0) return;
  std::optional<std::vector<live::CodeAddress>> frames =
      python->frames_of(thread.task, thread.files);
  activity_.has_news |= !frames || !frames->empty();
  if (frames) thread.glimpses.add(now, now - thread.last.time, std::move(*frames));
}

char Prober::read_status(Program& program, Thread& thread) {
  const ThreadStatus status = thread.files.status();
  thread.named = live::monotonic_ns();
  if (status.has_ended()) return status.state;
  thread.task.name = status.name;
  thread.born = status.born;
  std::string& name = family_[program.pid].name;
  const bool is_renamed =
      thread.task.tid == program.pid && std::exchange(name, status.name) != status.name;
  // It is zero in the middle of an exec, when the command is not there yet.
  if (status.stack_start == 0) return status.state;
  const uint64_t before = std::exchange(program.stack_start, status.stack_start);
  if (before != status.stack_start || is_renamed) program.maps = {program.pid, thread.named};
  // Perf events tell of an exec too, but before its command can be read.
  if (before != status.stack_start)
    harvest_.processes.push_back(describe_process(program.pid, thread.named));
  return status.state;
}

// The process's clock has all its threads, also those that came and went between two looks.
void Prober::count_short_threads(Program& program) {
  constexpr Nanos millisecond = 1'000'000;
  Nanos missed = program.cpu - program.cpu_told;
  for (const auto& [tid, thread] : program.threads) missed -= thread.last.times.ran;
  if (program.cpu_told < 0 || !program.has_had_threads ||
      missed < std::max(50 * millisecond, program.cpu / 10))
    return;
  program.cpu_told += missed;
  harvest_.findings.add(
      "short_threads", missed / millisecond,
      fmt::format("So many milliseconds of the CPU time of {} were in threads that ended before "
                  "they could be looked at. Shares of running time may be too low.",
                  in_quotes(family_[program.pid].name)));
}

void Prober::give_out(Thread& thread, bool gives_all) {
  TimeAccount& account = *thread.account;
  if (gives_all) account.flush();
  for (auto& [start, end, blockage, switches] : account.stretches) {
    activity_.has_news |= !blockage;
    if (!has_exact_waits() && harvest_.has_room())
      harvest_.waits.push_back({thread.task, start, end, std::move(blockage), switches, true});
  }
  account.stretches.clear();

  // Samples come in whole periods, so they may be that far behind the kernel's sum.
  const Nanos ran = std::exchange(account.ran, 0);
  thread.unsampled += ran;
  if (!thread.glimpses.are_none()) {
    // The kernel's sum has just been brought up to date.
    const bool is_settled = ran > 0 && thread.glimpses.are_enough();
    if (!gives_all && !is_settled) return;
    thread.unsampled -= thread.glimpses.give_out(thread.task, thread.unsampled, harvest_);
  }
  if (tasks_ != nullptr) thread.unsampled -= tasks_->take_sampled(thread.task.tid);
  const Nanos to_come =
      tasks_ == nullptr || thread.has_ended ? 0 : tasks_->thinning * options_.period();
  const Nanos period = std::max<Nanos>(thread.unsampled - to_come, 0);
  if (!gives_all && period < 2 * options_.period()) return;
  const HardwareCounts hardware = gives_all ? thread.hardware.take() : HardwareCounts();
  if ((period == 0 && hardware == HardwareCounts()) || !harvest_.has_room()) return;
  thread.unsampled -= period;
  harvest_.frames.push_back(live::not_sampled);
  harvest_.samples.push_back({thread.task, thread.last.time, period, 0, 1, hardware});
}

void Prober::end(Program& program, Thread& thread) {
  thread.has_ended = true;
  if (thread.account && thread.last.time != 0) give_out(thread, true);
  thread.account.reset();
  thread.blockage.reset();
  thread.quiet_looks = 0;
  std::erase_if(family_[program.pid].tids,
                [&](const auto& ids) { return ids.second == thread.task.tid; });
  --thread_count_;
}

void Prober::flush() {
  for (auto& [pid, program] : programs_) {
    count_short_threads(program);
    for (auto& [tid, thread] : program.threads) {
      if (thread.account) give_out(thread, true);
    }
  }
}

void Prober::pause() {
  if (std::exchange(was_paused_, true)) return;
  looking_since_.reset();
  flush();
  for (auto& [pid, program] : programs_) {
    program.cpu_told = -1;
    for (auto& [tid, thread] : program.threads) {
      thread.account.reset();
      thread.blockage.reset();
      thread.last.time = 0;
      thread.quiet_looks = 0;
      thread.is_new = false;
    }
  }
}

}  // namespace skein::collector
