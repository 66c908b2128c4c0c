#include "collector/sampling/tasks.hpp"

#include <linux/perf_event.h>

#include "collector/proc.hpp"
#include "collector/sampling/python/process.hpp"

namespace skein::collector {
namespace {

std::string text_in(ByteReader& body) {
  const std::string_view rest = body.take(body.bytes_left());
  return std::string(rest.substr(0, rest.find('\0')));
}

// The kernel gives them in the order of its own numbers.
#if defined(__aarch64__)
using SampledRegisters = std::array<uint64_t, 14>;  // x19 to x29, lr, sp, pc
unwind::Registers for_unwinding(const SampledRegisters& all) {
  return {.pc = all[13], .sp = all[12], .fp = all[10], .link = all[11]};
}
#else
using SampledRegisters = std::array<uint64_t, 8>;  // bx, bp, sp, ip, r12 to r15
unwind::Registers for_unwinding(const SampledRegisters& all) {
  return {.pc = all[3], .sp = all[2], .fp = all[1]};
}
#endif

// A wait that no look has caught is taken to be like one of at most this length that was caught
// this lately.
constexpr Nanos short_wait = 2'000'000;
constexpr Nanos lately = 100'000'000;

struct Kin {
  uint32_t pid;
  uint32_t parent_pid;
  uint32_t tid;
  uint32_t parent_tid;
};

}  // namespace

void Tasks::take(std::string_view record, Nanos time) {
  ByteReader body(record);
  const auto header = body.plain<perf_event_header>();
  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      return read_sample(body, time,
                         (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER);
    case PERF_RECORD_MMAP2:
      return read_mapping(body);
    case PERF_RECORD_COMM:
      return read_name(body, time, (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0);
    case PERF_RECORD_FORK:
      return read_fork(body, time);
    case PERF_RECORD_EXIT:
      return read_exit(body, time);
    case PERF_RECORD_SWITCH:
      return read_switch(body, time, header.misc);
    case PERF_RECORD_LOST:
      harvest_.lost += body.plain<std::array<uint64_t, 2>>()[1];
      // Any of them may have run meanwhile.
      for (auto& [tid, thread] : threads_) thread.off_since = 0;
      return;
    case PERF_RECORD_THROTTLE:
      ++harvest_.lost;
      return;
    default:
      return;
  }
}

void Tasks::adopt(const Task& task) {
  threads_[task.tid] = {task};
  ++thread_counts_[task.pid];
}

void Tasks::flush(Nanos time) {
  for (auto& [tid, thread] : threads_) give_out_wait(thread, time);
}

void Tasks::see_blocked(int64_t tid, Nanos time, const SharedBlockage& blockage) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  Thread& thread = found->second;
  if (thread.preempted || thread.blockage == blockage) return;
  // It was already blocked when the records began, or some were lost.
  if (thread.off_since == 0) std::tie(thread.off_since, thread.switches) = std::pair(time, 1);
  if (thread.blockage) give_out_wait(thread, time);
  thread.blockage = blockage;
}

Nanos Tasks::take_sampled(int64_t tid) {
  const auto found = threads_.find(tid);
  return found == threads_.end() ? 0 : std::exchange(found->second.sampled, 0);
}

void Tasks::forget_ended() {
  for (const int64_t tid : std::exchange(ended_earlier_, std::exchange(ended_, {})))
    threads_.erase(tid);
}

// Its id is in use again.
void Tasks::revive(int64_t tid) {
  std::erase(ended_, tid);
  std::erase(ended_earlier_, tid);
}

Tasks::Thread& Tasks::thread_of(ByteReader& ids) {
  const auto [pid, tid] = ids.plain<std::array<int32_t, 2>>();
  Thread& thread = threads_[tid];
  thread.task.pid = pid;
  thread.task.tid = tid;
  return thread;
}

void Tasks::read_sample(ByteReader body, Nanos time, bool is_in_kernel) {
  Thread& thread = thread_of(body);
  const Task& task = thread.task;
  last_sample = time;
  if (task.pid <= 0 || gate_.was_paused_at(time)) return;
  if (++thread.passed_over < thinning || !harvest_.has_room()) return;
  const uint32_t count = std::exchange(thread.passed_over, 0);

  body.take(sizeof time);
  Walk found = {.frames = {live::callers_unknown}, .is_in_kernel = is_in_kernel};
  if (body.plain<uint64_t>() == PERF_SAMPLE_REGS_ABI_64 && thread_counts_.contains(task.pid)) {
    const auto registers = body.plain<SampledRegisters>();
    std::string_view bytes = body.take(body.plain<uint64_t>());
    if (!bytes.empty()) bytes = bytes.substr(0, body.plain<uint64_t>());
    const StackCopy stack = {for_unwinding(registers), bytes, true, registers};
    const CodeMap& code = code_.of(task.pid);
    found = walk(code, stack, harvest_.modules);
    found.is_in_kernel = is_in_kernel;
    if (PythonProcess* python = code.python(harvest_.modules)) {
      last_python_sample = time;
      if (!python->weave_sample(task, time, stack, found)) return;
    }
  }
  thread.sampled += count * period_;
  if (found.is_in_kernel) found.frames.insert(found.frames.begin(), live::in_kernel);
  std::ranges::copy(found.frames, std::back_inserter(harvest_.frames));
  harvest_.samples.push_back({task, time, count * period_, count, found.frames.size()});
}

void Tasks::read_mapping(ByteReader body) {
  const int64_t pid = thread_of(body).task.pid;
  const auto [start, size, offset, device, inode, generation, flags] =
      body.plain<std::array<uint64_t, 7>>();
  code_.add(pid, {start, size, offset, inode, generation, text_in(body)});
}

void Tasks::read_name(ByteReader body, Nanos time, bool is_exec) {
  Task& task = thread_of(body).task;
  task.name = text_in(body);
  if (!is_exec) return;
  revive(task.tid);
  code_.forget(task.pid);
  thread_counts_[task.pid] = 1;
  announce(task, 0, time);
}

void Tasks::read_fork(ByteReader body, Nanos time) {
  const auto kin = body.plain<Kin>();
  const auto parent = threads_.find(kin.parent_tid);
  const Task task = {kin.pid, kin.tid, parent == threads_.end() ? "" : parent->second.task.name};
  revive(task.tid);
  adopt(task);
  if (kin.pid == kin.parent_pid) return;
  code_.copy(kin.parent_pid, kin.pid);
  announce(task, kin.parent_pid, time);
}

void Tasks::read_exit(ByteReader body, Nanos time) {
  const auto kin = body.plain<Kin>();
  ended_.push_back(kin.tid);
  const auto count = thread_counts_.find(kin.pid);
  if (count == thread_counts_.end() || --count->second > 0) return;
  thread_counts_.erase(count);
  code_.forget(kin.pid);
  harvest_.endings.push_back({kin.pid, time, time});
}

void Tasks::read_switch(ByteReader body, Nanos time, uint16_t flags) {
  Thread& thread = thread_of(body);
  if ((flags & PERF_RECORD_MISC_SWITCH_OUT) != 0) {
    thread.off_since = time;
    thread.preempted = (flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
    thread.switches = 1;
  } else {
    if (thread.blockage && thread.switches == 1 && time - thread.off_since <= short_wait)
      std::tie(thread.last_short, thread.last_short_at) = std::tie(thread.blockage, time);
    give_out_wait(thread, time);
    thread.off_since = 0;
    thread.preempted = false;
  }
  thread.blockage.reset();
}

void Tasks::give_out_wait(Thread& thread, Nanos time) {
  if (thread.off_since == 0 || thread.off_since >= time || thread.task.pid <= 0) return;
  Nanos start = std::exchange(thread.off_since, time);
  const uint32_t switches = std::exchange(thread.switches, 0);
  if (const std::optional<Nanos> resumed = gate_.open_since()) start = std::max(start, *resumed);
  time = std::min(time, gate_.paused_since().value_or(time));
  if (start >= time || gate_.was_paused_at(start) || !harvest_.has_room()) return;

  SharedBlockage blockage = thread.blockage;
  const bool is_guessed = !thread.preempted && !blockage && time - start <= short_wait &&
                          time - thread.last_short_at <= lately;
  if (is_guessed) blockage = thread.last_short;
  if (thread.preempted)
    blockage = preemption(throttled_.first > start && 2 * throttled_.second >= time - start);
  harvest_.waits.push_back({thread.task, start, time, blockage, switches, is_guessed});
}

void Tasks::announce(const Task& task, int64_t parent_pid, Nanos time) {
  Process process = describe_process(task.pid, time);
  // It may have gone on to another program since.
  if (process.name != task.name) process.command.clear();
  process.name = task.name;
  if (parent_pid != 0) process.parent_pid = parent_pid;
  harvest_.processes.push_back(std::move(process));
}

}  // namespace skein::collector
