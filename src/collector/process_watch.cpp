#include "collector/process_watch.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/old_glibc.hpp"
#include "collector/proc.hpp"
#include "collector/process_use.hpp"

namespace skein::collector {
namespace {

// What <linux/pidfd.h> has from Linux 6.15 on.
struct PidfdInfo {
  static constexpr uint64_t has_exit_status = 1 << 3;

  uint64_t mask = has_exit_status;
  uint64_t cgroup = 0;
  std::array<uint32_t, 11> ids{};
  int32_t wait_status = 0;
};

std::optional<int> wait_status_of_reaped(const File& handle) {
  PidfdInfo info;
  if (ioctl(handle.descriptor(), _IOWR(0xFF, 11, PidfdInfo), &info) != 0 ||
      (info.mask & PidfdInfo::has_exit_status) == 0)
    return std::nullopt;
  return info.wait_status;
}

// The trace and its snapshots must always find a descriptor. The limit is raised no sooner than
// this, so the program has not inherited that.
bool leaves_enough_descriptors(const File& latest) {
  constexpr rlim_t spare = 128;
  const rlim_t needed = static_cast<rlim_t>(latest.descriptor()) + spare;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || needed < limit.rlim_cur) return true;
  limit.rlim_cur = limit.rlim_max;
  return setrlimit(RLIMIT_NOFILE, &limit) == 0 && needed < limit.rlim_cur;
}

bool is_crash(int signal) {
  return std::ranges::count(std::array{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP},
                            signal) > 0;
}

bool reads_as_empty(const File& file) {
  char first = 0;
  return pread(file.descriptor(), &first, 1, 0) == 0;
}

}  // namespace

bool has_crashed(const Process& process) {
  return process.ending == Ending::signaled && is_crash(process.status);
}

ProcessWatch::ProcessWatch(live::Header& header) : header_(header) {
  header_.reception.open();
  thread_ = std::thread([this] { run(); });
}

ProcessWatch::~ProcessWatch() {
  is_over_ = true;
  header_.reception.close();
  thread_.join();
}

void ProcessWatch::run() {
  Nanos next_look = 0;
  while (!is_over_) {
    const auto [pid, number] =
        header_.reception.await(std::max<Nanos>(next_look - live::monotonic_ns(), 0));
    const std::scoped_lock lock(mutex_);
    const Nanos now = live::monotonic_ns();
    if (pid != 0) {
      if (Watched* watched = find_or_add(pid))
        follow_program(*watched, number, !header_.do_not_wait);
      header_.reception.let_pass();
      next_look = std::min(next_look, now + interval_at_age(0));
    }
    if (now < next_look) continue;
    next_look = now + interval_at_age(time_limit);
    for (auto& [key, watched] : by_pid_) {
      if (watched.number == 0 || watched.has_ended) continue;
      if (watched.next_look <= now) look_at(watched);
      next_look = std::min(next_look, std::max(watched.next_look, now + interval_at_age(0)));
    }
  }
}

bool ProcessWatch::watch(const Process& process, uint32_t number) {
  const std::scoped_lock lock(mutex_);
  Watched* watched = find_or_add(process.pid);
  if (watched == nullptr) return false;
  if (number > watched->latest_number) follow_program(*watched, number, false);
  // A process that is ending shows no command.
  if (!process.command.empty()) {
    std::tie(watched->process.parent_pid, watched->process.name, watched->process.command) =
        std::tie(process.parent_pid, process.name, process.command);
  }
  return true;
}

ProcessWatch::Watched* ProcessWatch::find_or_add(int64_t pid) {
  if (const auto known = by_pid_.find(pid); known != by_pid_.end()) return &known->second;
  const Nanos now = live::monotonic_ns();
  File handle(open_pidfd(pid), "a pidfd");
  if (!handle.is_open() || !leaves_enough_descriptors(handle)) return nullptr;
  return &(by_pid_[pid] = {{.pid = pid, .start = now}, std::move(handle)});
}

void ProcessWatch::follow_program(Watched& watched, uint32_t number, bool is_waiting) {
  const int64_t pid = watched.process.pid;
  watched.number = watched.latest_number = number;
  watched.joined = live::monotonic_ns();
  watched.next_look = watched.joined + interval_at_age(0);
  const std::string path = memory_file_of(pid, "maps");
  watched.mappings = File(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  // One that has not waited for us may be another program by now.
  if (is_waiting) {
    watched.process.end = watched.joined;
  } else if (has_mapping(pid, buffers_ending) == false) {
    note_exec(watched);
  }
}

void ProcessWatch::look_at(Watched& watched) {
  const Nanos now = live::monotonic_ns();
  Process& process = watched.process;
  watched.next_look = now + interval_at_age(now - watched.joined);
  if (pollfd ended = {watched.handle.descriptor(), POLLIN, 0}; poll(&ended, 1, 0) > 0) {
    // A child of the collector's is measured once more before it is reaped.
    if (is_zombie_child(process.pid)) return;
    // In this order, one of the two has it whenever the parent reaps.
    std::optional<int> status = wait_status_of_zombie(process.pid);
    if (const std::optional<int> certain = wait_status_of_reaped(watched.handle)) status = certain;
    watched.has_ended = true;
    fresh_ends_.push_back({process, status, live::monotonic_ns()});
  } else if (!watched.mappings.is_open() || !reads_as_empty(watched.mappings)) {
    process.end = now;
  } else if (resident_bytes_of(process.pid) != 0) {
    note_exec(watched);  // without any memory, it would be exiting
  }
}

void ProcessWatch::note_exec(Watched& watched) {
  const Process next = describe_process(watched.process.pid, live::monotonic_ns());
  fresh_execs_.push_back({std::exchange(watched.number, 0), watched.process.end, next});
  watched.process = next;
  watched.mappings = File();
}

void ProcessWatch::look() {
  const std::scoped_lock lock(mutex_);
  for (auto& [pid, watched] : by_pid_) {
    if (!watched.has_ended) look_at(watched);
  }
  std::erase_if(by_pid_, [](const auto& each) { return each.second.has_ended; });
  execs_ = std::exchange(fresh_execs_, {});
  ends_ = std::exchange(fresh_ends_, {});
}

bool ProcessWatch::has_news_of(int64_t pid) const {
  return std::ranges::any_of(ends_, [&](const End& end) { return end.process.pid == pid; });
}

void ProcessWatch::tell(store::ProcessTable& processes) {
  for (Exec& exec : std::exchange(execs_, {}))
    processes.note_exec(exec.number, exec.last_seen, std::move(exec.next));
  for (const auto& [process, status, time] : std::exchange(ends_, {})) {
    // A descendant that records nothing gets a row only if it crashes.
    if (status && WIFSIGNALED(*status) && is_crash(WTERMSIG(*status)))
      processes.add_bystander(process);
    processes.note_gone(process.pid, status, process.end, time);
  }
}

}  // namespace skein::collector
