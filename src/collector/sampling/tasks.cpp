#include "collector/sampling/tasks.hpp"

#include <linux/perf_event.h>

#include "collector/proc.hpp"
#include "collector/sampling/stack_walk.hpp"

namespace skein::collector {
namespace {

std::string text_in(ByteReader& body) {
  const std::string_view rest = body.take(body.bytes_left());
  return std::string(rest.substr(0, rest.find('\0')));
}

// The kernel gives them in the order of its own numbers.
unwind::Registers registers_in(ByteReader& body) {
  unwind::Registers at;
  at.fp = body.plain<uint64_t>();
#if defined(__aarch64__)
  at.link = body.plain<uint64_t>();
#endif
  at.sp = body.plain<uint64_t>();
  at.pc = body.plain<uint64_t>();
  return at;
}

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
      return read_exit(body);
    case PERF_RECORD_SWITCH:
      return read_switch(body, time, header.misc);
    case PERF_RECORD_LOST:
      harvest.lost += body.plain<std::array<uint64_t, 2>>()[1];
      // Any of them may have run meanwhile.
      for (auto& [tid, thread] : threads_) thread.off_since = 0;
      return;
    case PERF_RECORD_THROTTLE:
      ++harvest.lost;
      return;
    default:
      return;
  }
}

void Tasks::end_waits(Nanos time) {
  for (auto& [tid, thread] : threads_) end_wait(thread, time);
}

Tasks::Thread& Tasks::thread_of(ByteReader& ids) {
  const auto [pid, tid] = ids.plain<std::array<int32_t, 2>>();
  Thread& thread = threads_[tid];
  thread.task.pid = pid;
  thread.task.tid = tid;
  return thread;
}

void Tasks::read_sample(ByteReader body, Nanos time, bool is_in_kernel) {
  const Harvest::Task& task = thread_of(body).task;
  if (task.pid <= 0 || gate_.was_paused_at(time) || !has_room()) return;
  body.take(sizeof time);
  const size_t first = harvest.frames.size();
  if (is_in_kernel) harvest.frames.push_back(live::in_kernel);
  const auto program = programs_.find(task.pid);
  if (body.plain<uint64_t>() == PERF_SAMPLE_REGS_ABI_64 && program != programs_.end()) {
    const unwind::Registers at = registers_in(body);
    std::string_view stack = body.take(body.plain<uint64_t>());
    if (!stack.empty()) stack = stack.substr(0, body.plain<uint64_t>());
    walk(program->second.code, {at, stack}, harvest.frames, harvest.modules);
  } else {
    harvest.frames.push_back(live::callers_unknown);
  }
  harvest.samples.push_back({task, time, harvest.frames.size() - first});
}

void Tasks::read_mapping(ByteReader body) {
  const int64_t pid = thread_of(body).task.pid;
  const auto [start, size, offset, device, inode, generation, flags] =
      body.plain<std::array<uint64_t, 7>>();
  const std::string path = text_in(body);
  const bool is_file = path.starts_with('/') && !path.starts_with("//anon") &&
                       !path.starts_with("/memfd:") && !path.starts_with("/dev/zero") &&
                       !path.starts_with("/anon_hugepage") && !path.starts_with("/SYSV") &&
                       path.find("/libhugetlbfs.tmp.") == std::string::npos;
  CodeMap& code = programs_[pid].code;
  code.pid = pid;
  if (!is_file && !symbols::is_vdso(path)) return code.map_anonymous(start, size);
  code.map(start, size, offset,
           &files_.try_emplace({path, inode, generation}, path, inode, pid).first->second);
}

void Tasks::read_name(ByteReader body, Nanos time, bool is_exec) {
  Harvest::Task& task = thread_of(body).task;
  task.name = text_in(body);
  if (!is_exec) return;
  programs_[task.pid] = {};
  announce(task, 0, time);
}

void Tasks::read_fork(ByteReader body, Nanos time) {
  const auto kin = body.plain<Kin>();
  const auto parent = threads_.find(kin.parent_tid);
  const Harvest::Task task = {kin.pid, kin.tid,
                              parent == threads_.end() ? "" : parent->second.task.name};
  threads_[kin.tid] = {task};
  if (kin.pid == kin.parent_pid) {
    ++programs_[kin.pid].threads;
    return;
  }
  programs_[kin.pid] = {programs_[kin.parent_pid].code};
  programs_[kin.pid].code.pid = kin.pid;
  announce(task, kin.parent_pid, time);
}

void Tasks::read_exit(ByteReader body) {
  const auto kin = body.plain<Kin>();
  threads_.erase(kin.tid);
  const auto program = programs_.find(kin.pid);
  if (program != programs_.end() && --program->second.threads == 0) programs_.erase(program);
}

void Tasks::read_switch(ByteReader body, Nanos time, uint16_t flags) {
  Thread& thread = thread_of(body);
  if ((flags & PERF_RECORD_MISC_SWITCH_OUT) == 0) return end_wait(thread, time);
  thread.off_since = time;
  thread.preempted = (flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
}

void Tasks::end_wait(Thread& thread, Nanos time) {
  const Nanos start = std::exchange(thread.off_since, 0);
  if (start == 0 || start > time || thread.task.pid <= 0) return;
  if (gate_.was_paused_at(start) || gate_.was_paused_at(time) || !has_room()) return;
  harvest.waits.push_back({thread.task, start, time, thread.preempted});
}

void Tasks::announce(const Harvest::Task& task, int64_t parent_pid, Nanos time) {
  Process process = describe_process(task.pid, time);
  // It may have gone on to another program since.
  if (process.name != task.name) process.command.clear();
  process.name = task.name;
  if (parent_pid != 0) process.parent_pid = parent_pid;
  harvest.processes.push_back(std::move(process));
}

// The collector may be held up by its disk.
bool Tasks::has_room() {
  constexpr size_t max_items = 1'000'000;
  const bool has = harvest.frames.size() < 2 * max_items && harvest.waits.size() < max_items / 2;
  if (!has) ++harvest.lost;
  return has;
}

}  // namespace skein::collector
