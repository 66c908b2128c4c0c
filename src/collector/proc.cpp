#include "collector/proc.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/old_glibc.hpp"
#include "base/proc_files.hpp"
#include "base/process_times.hpp"
#include "live/layout.hpp"
#include "live/pid_namespace.hpp"
#include "model/commands.hpp"
#include "model/host_words.hpp"

namespace skein::collector {
namespace {

std::string folder_of(int64_t pid) {
  return "/proc/" + std::to_string(pid);
}

int64_t resident_pages_in(const std::string& statm_path) {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream(statm_path) >> mapped >> resident;
  return resident;
}

std::vector<int64_t> other_processes() {
  std::vector<int64_t> pids;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry("/proc", gone), end; !gone && entry != end;
       entry.increment(gone)) {
    const int64_t pid = std::strtol(entry->path().filename().c_str(), nullptr, 10);
    if (pid > 0 && pid != getpid()) pids.push_back(pid);
  }
  return pids;
}

bool has_line(const std::string& path, char separator, const auto& matches) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line, separator);) {
    if (matches(line)) return true;
  }
  return false;
}

// It has its new memory, and not yet an environment there. Others' processes show none either, but
// their file cannot be opened.
bool is_in_exec(int64_t pid) {
  using enum ProcStat::Field;
  const ProcStat stat = ProcStat::of_process(pid);
  return stat.number(end_of_environment) == 0U && stat.number(memory_size) != 0U &&
         std::ifstream(folder_of(pid) + "/environ").is_open();
}

// Unlike kill(), a pidfd knows a zombie for dead.
bool has_ended(pid_t pid) {
  const int descriptor = open_pidfd(pid);
  if (descriptor < 0) return kill(pid, 0) != 0 && errno == ESRCH;
  pollfd ended = {descriptor, POLLIN, 0};
  const bool is_readable = poll(&ended, 1, 0) > 0;
  close(descriptor);
  return is_readable;
}

}  // namespace

bool is_zombie_child(int64_t pid) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid != 0;
}

bool has_ended_elsewhere(int64_t pid) {
  return pid > 0 && has_ended(static_cast<pid_t>(pid)) && !is_zombie_child(pid);
}

std::optional<int> wait_status_of_zombie(int64_t pid) {
  const ProcStat stat = ProcStat::of_process(pid);
  // The kernel shows zero to other users.
  if (stat.state() != 'Z' || kill(static_cast<pid_t>(pid), 0) != 0) return std::nullopt;
  return stat.number(ProcStat::Field::wait_status);
}

// Once the first thread has ended, only the folders of the others have the process's memory.
std::string memory_file_of(int64_t pid, std::string_view name) {
  const std::filesystem::path folder = folder_of(pid);
  if (resident_pages_in(folder / "statm") != 0) return folder / name;
  std::error_code gone;
  for (std::filesystem::directory_iterator task(folder / "task", gone), end; !gone && task != end;
       task.increment(gone)) {
    if (resident_pages_in(task->path() / "statm") != 0) return task->path() / name;
  }
  return folder / name;
}

std::optional<bool> has_mapping(int64_t pid, std::string_view part_of_path) {
  std::optional<bool> has;
  has_line(memory_file_of(pid, "maps"), '\n', [&](const std::string& line) {
    return *(has = line.find(part_of_path) != std::string::npos);
  });
  return has;
}

bool was_started_without(int64_t pid, std::string_view variable) {
  const std::string path = memory_file_of(pid, "environ");
  return std::ifstream(path).is_open() && !has_line(path, '\0', [&](std::string_view entry) {
           const size_t equals = entry.find('=');
           return equals == std::string_view::npos || entry.substr(0, equals) == variable;
         });
}

std::optional<uid_t> user_of(int64_t pid) {
  std::optional<uid_t> user;
  // "Uid: REAL EFFECTIVE ..."
  has_line(folder_of(pid) + "/status", '\n', [&](const std::string& line) {
    if (line.starts_with("Uid:")) std::istringstream(line.substr(4)) >> user.emplace() >> *user;
    return user.has_value();
  });
  return user;
}

Process describe_process(int64_t pid, Nanos now) {
  Process process = {.pid = pid, .start = now, .end = now};
  std::string words = kernel_text(memory_file_of(pid, "cmdline"), 4096);
  // A program that sets its title fills the rest with zeros.
  if (words.ends_with(std::string(4, '\0')))
    words.erase(std::min(words.find_last_not_of('\0') + 2, words.size()));
  process.command = command_text(words);
  process.properties.emplace(processors_property, std::to_string(usable_processors(pid)));

  const ProcStat stat = ProcStat::of_process(pid);
  process.name = stat.name();
  process.parent_pid = static_cast<int64_t>(stat.number(ProcStat::Field::parent).value_or(0));
  return process;
}

std::vector<int64_t> children_of(int64_t pid) {
  std::vector<int64_t> children;
  std::error_code gone;
  for (std::filesystem::directory_iterator task(folder_of(pid) + "/task", gone), end;
       !gone && task != end; task.increment(gone)) {
    std::ifstream list(task->path() / "children");
    for (int64_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

std::vector<int64_t> descendants_of(int64_t pid) {
  std::vector<int64_t> all = children_of(pid);
  for (size_t i = 0; i < all.size(); ++i)
    std::ranges::copy(children_of(all[i]), std::back_inserter(all));
  return all;
}

std::set<std::string> libraries_of(int64_t pid) {
  std::set<std::string> names;
  has_line(memory_file_of(pid, "maps"), '\n', [&](const std::string& line) {
    if (line.find(" r-xp ") != std::string::npos) names.insert(line.substr(line.rfind('/') + 1));
    return false;
  });
  return names;
}

std::optional<Nanos> cpu_time_of(int64_t pid) {
  clockid_t clock{};
  if (pid <= 0 || clock_getcpuclockid(static_cast<pid_t>(pid), &clock) != 0) return std::nullopt;
  return time_on(clock);
}

int64_t usable_processors(int64_t pid) {
  cpu_set_t allowed;
  return sched_getaffinity(static_cast<pid_t>(pid), sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : get_nprocs();
}

int64_t thread_count_of(int64_t pid) {
  // The folder has a link for each thread, and two of its own. Reading "stat" would visit them all.
  struct stat folder {};
  if (stat((folder_of(pid) + "/task").c_str(), &folder) != 0) return 1;
  return std::max<int64_t>(static_cast<int64_t>(folder.st_nlink) - 2, 1);
}

int64_t resident_bytes_of(int64_t pid) {
  int64_t pages = resident_pages_in(folder_of(pid) + "/statm");
  if (pages == 0) pages = resident_pages_in(memory_file_of(pid, "statm"));
  return pages * getpagesize();
}

bool is_in_inner_namespace(int64_t pid) {
  struct stat space {};
  return stat((folder_of(pid) + "/ns/pid").c_str(), &space) == 0 &&
         space.st_ino != live::pid_namespace();
}

std::vector<int64_t> holders_of_session(const std::string& address, uint64_t owner_start) {
  const std::string variable = live::session_variable + ("=" + address);
  const std::string buffers = address.substr(address.find(':') + 1);
  // An exec is soon over. Were it not awaited, any program that starts on the machine at that
  // moment would keep the session open.
  int pauses_left = 500;
  const auto stays_in_exec = [&](int64_t pid) {
    while (is_in_exec(pid)) {
      if (pauses_left-- <= 0) return true;
      usleep(500);
    }
    return false;
  };
  const auto may_hold = [&](int64_t pid) {
    return stays_in_exec(pid) ||
           has_line(memory_file_of(pid, "environ"), '\0',
                    [&](auto& line) { return line == variable; }) ||
           has_line(memory_file_of(pid, "maps"), '\n', [&](const std::string& line) {
             return line.ends_with(buffers) && line.find(" rw-s ") != std::string::npos;
           });
  };
  // A process that forks and ends, or begins an exec, during one walk is seen by the other.
  std::vector<int64_t> holders;
  for (int walk = 0; walk < 2; ++walk) {
    for (const int64_t pid : other_processes()) {
      if (start_ticks_of(pid) >= owner_start && may_hold(pid)) holders.push_back(pid);
    }
  }
  return holders;
}

InnerProcesses::InnerProcesses() {
  // A /proc that was mounted for another namespace may lack them.
  std::error_code unknown;
  is_known_ = std::filesystem::read_symlink("/proc/self", unknown) == std::to_string(getpid());
  const uint64_t own = live::pid_namespace();
  for (const int64_t pid : other_processes()) {
    struct stat space {};
    if (stat((folder_of(pid) + "/ns/pid").c_str(), &space) == 0 && space.st_ino == own) continue;
    // "NSpid: OUTER ... INNER"
    has_line(folder_of(pid) + "/status", '\n', [&](const std::string& line) {
      if (!line.starts_with("NSpid:") || line.find('\t') == line.rfind('\t')) return false;
      alive_.emplace(space.st_ino, std::strtol(&line[line.rfind('\t')], nullptr, 10));
      return true;
    });
  }
}

bool InnerProcesses::lacks(uint32_t pid_namespace, int64_t pid) const {
  return is_known_ && pid_namespace != live::unknown_namespace &&
         !alive_.contains({pid_namespace, pid}) && !alive_.contains({0, pid});
}

}  // namespace skein::collector
