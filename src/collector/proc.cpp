#include "collector/proc.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.hpp"

namespace skein::collector {
namespace {

std::string folder_of(int64_t pid) {
  return "/proc/" + std::to_string(pid);
}

std::string read_start(const std::string& path) {
  std::string text(4096, '\0');
  std::ifstream file(path);
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(file.gcount());
  return text;
}

// Unlike kill(), a pidfd knows a zombie for dead.
bool has_ended(pid_t pid) {
  const auto descriptor = static_cast<int>(syscall(SYS_pidfd_open, pid, 0));
  if (descriptor < 0) return kill(pid, 0) != 0 && errno == ESRCH;
  pollfd ended = {descriptor, POLLIN, 0};
  const bool is_readable = poll(&ended, 1, 0) > 0;
  close(descriptor);
  return is_readable;
}

}  // namespace

bool has_ended_elsewhere(int64_t pid) {
  siginfo_t unused{};
  return pid > 0 && has_ended(static_cast<pid_t>(pid)) &&
         waitid(P_PID, static_cast<id_t>(pid), &unused, WEXITED | WNOHANG | WNOWAIT) != 0;
}

Process describe_process(int64_t pid, Nanos now) {
  Process process = {.pid = pid, .start = now, .end = now};
  process.command = shell_command(read_start(folder_of(pid) + "/cmdline"));

  // "PID (NAME) STATE PARENT ...", where the name may hold anything.
  const std::string status = read_start(folder_of(pid) + "/stat");
  const size_t open = status.find('(');
  const size_t close = status.rfind(')');
  if (close != std::string::npos && open < close) {
    process.name = status.substr(open + 1, close - open - 1);
    char state = 0;
    std::istringstream(status.substr(close + 1)) >> state >> process.parent_pid;
  }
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

}  // namespace skein::collector
