#include "collector/sampling/blockages.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/proc_files.hpp"
#include "collector/sampling/stack_walk.hpp"
#include "live/clock.hpp"
#include "live/stacks.hpp"
#include "model/words.hpp"

// The packages are built with headers that are older than these.
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

namespace skein::collector {
namespace {

// Where a call names what it waits for.
enum class Subject : uint8_t {
  nothing,
  descriptor,
  path,
  second_path,
  locked_file,
  futex,
  poll_set,
  select_set,
  epoll_set,
  process,
  second_process,
};

struct CallKind {
  std::string_view name;
  Subject subject;
  WaitReason reason = WaitReason::other;  // unless the subject tells it
};

#define SKEIN_CALL(name, ...) \
  {                           \
    SYS_##name, {             \
#name, __VA_ARGS__      \
    }                         \
  }

const CallKind& kind_of_call(int64_t number) {
  using enum Subject;
  using enum WaitReason;
  // clang-format off
  static const std::unordered_map<int64_t, CallKind> kinds = {
      SKEIN_CALL(read, descriptor),            SKEIN_CALL(write, descriptor),
      SKEIN_CALL(readv, descriptor),           SKEIN_CALL(writev, descriptor),
      SKEIN_CALL(pread64, descriptor),         SKEIN_CALL(pwrite64, descriptor),
      SKEIN_CALL(preadv, descriptor),          SKEIN_CALL(pwritev, descriptor),
      SKEIN_CALL(preadv2, descriptor),         SKEIN_CALL(pwritev2, descriptor),
      SKEIN_CALL(fsync, descriptor),           SKEIN_CALL(fdatasync, descriptor),
      SKEIN_CALL(sync_file_range, descriptor), SKEIN_CALL(syncfs, descriptor),
      SKEIN_CALL(fallocate, descriptor),       SKEIN_CALL(ftruncate, descriptor),
      SKEIN_CALL(getdents64, descriptor),      SKEIN_CALL(fstat, descriptor),
      SKEIN_CALL(readahead, descriptor),       SKEIN_CALL(ioctl, descriptor),
      SKEIN_CALL(copy_file_range, descriptor), SKEIN_CALL(io_uring_enter, descriptor),
      SKEIN_CALL(accept, descriptor),          SKEIN_CALL(accept4, descriptor),
      SKEIN_CALL(connect, descriptor),         SKEIN_CALL(recvfrom, descriptor),
      SKEIN_CALL(recvmsg, descriptor),         SKEIN_CALL(recvmmsg, descriptor),
      SKEIN_CALL(sendto, descriptor),          SKEIN_CALL(sendmsg, descriptor),
      SKEIN_CALL(sendmmsg, descriptor),
      SKEIN_CALL(sendfile, nothing),           SKEIN_CALL(splice, nothing),
      SKEIN_CALL(close, nothing),              SKEIN_CALL(mmap, nothing),
      SKEIN_CALL(munmap, nothing),             SKEIN_CALL(mprotect, nothing),
      SKEIN_CALL(madvise, nothing),            SKEIN_CALL(restart_syscall, nothing),
      SKEIN_CALL(rt_sigtimedwait, nothing),    SKEIN_CALL(rt_sigsuspend, nothing),
      SKEIN_CALL(exit_group, nothing),         SKEIN_CALL(execve, nothing),
      SKEIN_CALL(sync, nothing, disk),         SKEIN_CALL(msync, nothing, disk),
      SKEIN_CALL(io_getevents, nothing, disk), SKEIN_CALL(io_submit, nothing, disk),
      SKEIN_CALL(openat, second_path),         SKEIN_CALL(newfstatat, second_path),
      SKEIN_CALL(statx, second_path),          SKEIN_CALL(unlinkat, second_path),
      SKEIN_CALL(renameat, second_path),       SKEIN_CALL(renameat2, second_path),
      SKEIN_CALL(mkdirat, second_path),        SKEIN_CALL(faccessat, second_path),
      SKEIN_CALL(readlinkat, second_path),     SKEIN_CALL(truncate, path),
      SKEIN_CALL(flock, locked_file),          SKEIN_CALL(fcntl, locked_file),
      SKEIN_CALL(futex, futex),
      SKEIN_CALL(semop, nothing, condition),   SKEIN_CALL(semtimedop, nothing, condition),
      SKEIN_CALL(msgrcv, nothing, pipe),       SKEIN_CALL(mq_timedreceive, nothing, pipe),
      SKEIN_CALL(nanosleep, nothing, sleep),   SKEIN_CALL(clock_nanosleep, nothing, sleep),
      SKEIN_CALL(ppoll, poll_set),             SKEIN_CALL(pselect6, select_set),
      SKEIN_CALL(epoll_pwait, epoll_set),      SKEIN_CALL(epoll_pwait2, epoll_set),
      SKEIN_CALL(wait4, process),              SKEIN_CALL(waitid, second_process),
      SKEIN_CALL(clone, nothing),              SKEIN_CALL(clone3, nothing),
#if defined(__x86_64__)
      SKEIN_CALL(poll, poll_set),              SKEIN_CALL(select, select_set),
      SKEIN_CALL(epoll_wait, epoll_set),       SKEIN_CALL(pause, nothing),
      SKEIN_CALL(open, path),                  SKEIN_CALL(stat, path),
      SKEIN_CALL(lstat, path),                 SKEIN_CALL(unlink, path),
      SKEIN_CALL(rename, path),                SKEIN_CALL(mkdir, path),
      SKEIN_CALL(rmdir, path),                 SKEIN_CALL(access, path),
      SKEIN_CALL(vfork, nothing, child),
#endif
  };
  // clang-format on
  static const CallKind unlisted = {"", nothing};
  const auto found = kinds.find(number);
  return found == kinds.end() ? unlisted : found->second;
}

#undef SKEIN_CALL

// Of a larger set, only so many descriptors are looked at.
constexpr size_t most_in_set = 16;

std::vector<int64_t> polled(int64_t tid, uint64_t address, uint64_t count) {
  std::array<pollfd, most_in_set> entries{};
  const std::span room(reinterpret_cast<char*>(entries.data()),
                       std::min(count, most_in_set) * sizeof(pollfd));
  std::vector<int64_t> all;
  for (const pollfd& entry :
       std::span(entries).first(read_memory(tid, address, room).size() / sizeof(pollfd))) {
    if (entry.fd >= 0) all.push_back(entry.fd);
  }
  return all;
}

std::vector<int64_t> selected(int64_t tid, const SystemCall& call) {
  std::vector<int64_t> all;
  const size_t count = std::min<size_t>(static_cast<uint32_t>(call.arguments[0]), FD_SETSIZE);
  for (const uint64_t address : {call.arguments[1], call.arguments[2]}) {
    std::array<char, FD_SETSIZE / 8> bits{};
    if (address != 0) read_memory(tid, address, std::span(bits).first((count + 7) / 8));
    for (size_t i = 0; i < count && all.size() < most_in_set; ++i) {
      if ((bits.at(i / 8) >> i % 8 & 1) != 0) all.push_back(static_cast<int64_t>(i));
    }
  }
  return all;
}

std::vector<int64_t> watched_by_epoll(int64_t tid, int64_t descriptor) {
  const std::string text = kernel_text(fmt::format("/proc/{}/fdinfo/{}", tid, descriptor), 1);
  constexpr std::string_view key = "\ntfd:";
  std::vector<int64_t> all;
  for (size_t at = text.find(key); at != std::string::npos && all.size() < most_in_set;
       at = text.find(key, at + 1)) {
    std::string_view rest = std::string_view(text).substr(at + key.size());
    if (const std::optional<uint64_t> number = take_number(rest))
      all.push_back(static_cast<int64_t>(*number));
  }
  return all;
}

std::string path_at(int64_t tid, uint64_t address) {
  std::array<char, 512> room;
  const std::string_view text = read_memory(tid, address, room);
  return std::string(text.substr(0, text.find('\0')));
}

// The kernel waits for a disk without heeding signals. Otherwise it may be opening a named pipe.
Blockage at_path(const ThreadFiles& files, const std::string& path) {
  return {files.status().state == 'D' ? WaitReason::disk : WaitReason::other, path};
}

}  // namespace

CallMemory memory_of(int64_t tid, const SystemCall& call) {
  const auto& arguments = call.arguments;
  switch (kind_of_call(call.number).subject) {
    case Subject::path:
      return {.path = path_at(tid, arguments[0])};
    case Subject::second_path:
      return {.path = path_at(tid, arguments[1])};
    case Subject::poll_set:
      return {.descriptors = polled(tid, arguments[0], static_cast<uint32_t>(arguments[1]))};
    case Subject::select_set:
      return {.descriptors = selected(tid, call)};
    default:
      return {};
  }
}

Blockage Blockages::describe_set(const Task& task, uint64_t key, auto&& list) {
  constexpr Nanos lifetime = 100'000'000;
  if (const Nanos now = live::monotonic_ns(); now > sets_expire_) {
    sets_.clear();
    sets_expire_ = now + lifetime;
  }
  const auto [known, is_new] = sets_.try_emplace({task.tid, key});
  if (is_new) known->second = descriptors_.describe(task, list());
  return known->second;
}

Blockage Blockages::describe(const Task& task, const ThreadFiles& files, const SystemCall& call,
                             const CallMemory& memory, std::span<const uint64_t> callers,
                             const CodeMap& code, std::vector<ModuleText>& new_modules) {
  const CallKind& kind = kind_of_call(call.number);
  const auto int_at = [&](size_t place) -> int64_t {
    return static_cast<int32_t>(call.arguments.at(place));
  };
  const auto for_process = [&](int64_t id) {
    // A child that has only just been started is looked for now, so that its wait can name it.
    if (id > 0 && thread_meant(family_, task.pid, id) == 0) find_children_(task);
    const int64_t pid = id > 0 ? thread_meant(family_, task.pid, id) : 0;
    return Blockage{WaitReason::child, family_.contains(pid) ? family_.at(pid).name : "", pid};
  };
  const auto for_set = [&](const std::vector<int64_t>& set) {
    // One descriptor is quick to look at, and its number may soon mean another file.
    if (set.size() <= 1) return descriptors_.describe(task, set);
    uint64_t key = 1;
    for (const int64_t each : set) key = live::stirred(key, each);
    return describe_set(task, key, [&] { return set; });
  };

  Blockage blockage = [&]() -> Blockage {
    switch (kind.subject) {
      case Subject::descriptor:
        return descriptors_.describe(task, int_at(0));
      case Subject::path:
      case Subject::second_path:
        return at_path(files, memory.path);
      case Subject::locked_file:
        if (call.number == SYS_fcntl && int_at(1) != F_SETLKW && int_at(1) != F_OFD_SETLKW) break;
        return {WaitReason::lock, descriptors_.describe(task, int_at(0)).object};
      case Subject::futex:
        return futexes.describe(task, call, callers, code, new_modules);
      case Subject::poll_set:
      case Subject::select_set:
        return for_set(memory.descriptors);
      case Subject::epoll_set:
        return describe_set(task, call.arguments[0],
                            [&] { return watched_by_epoll(task.tid, int_at(0)); });
      case Subject::process:
        return for_process(int_at(0));
      case Subject::second_process:
        return for_process(int_at(0) == P_PID ? int_at(1) : 0);
      case Subject::nothing:
        break;
    }
    return {kind.reason};
  }();
  // An event loop with nothing but its own means to wake itself is waiting for a timer or a thread.
  if (kind.subject == Subject::epoll_set && blockage.object == "pipe")
    blockage = {WaitReason::other, "event loop"};
  blockage.call = kind.name;
  if (call.number >= 0) return blockage;
  // It may also wait for another thread that is changing the process's mappings.
  const bool reads_file = has_any(files.wait_channel(), {"folio", "page", "io_schedule"});
  return {reads_file ? WaitReason::disk : WaitReason::other, "page fault"};
}

Blockage blockage_at(std::string_view wait_channel) {
  using enum WaitReason;
  if (has_any(wait_channel, {"nanosleep"})) return {sleep};
  if (has_any(wait_channel, {"pipe_"})) return {pipe};
  if (wait_channel == "do_wait") return {child};
  if (has_any(wait_channel, {"sk_wait", "sk_stream", "inet_csk", "unix_stream", "skb_wait"}))
    return {network};
  if (has_any(wait_channel, {"folio_wait", "wait_on_page", "jbd2_", "submit_bio", "io_schedule"}))
    return {disk};
  return {};
}

}  // namespace skein::collector
