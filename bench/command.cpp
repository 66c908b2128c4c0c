#include "command.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <stdexcept>

#include "base/error.hpp"
#include "base/text.hpp"

namespace skein::bench {
namespace {

std::string cold_cache;

double nanos_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_usec) * 1e3;
}

pid_t spawn(Words command, const File& out, const File& err) {
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command[0].c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw file_error("run", command[0], error);
  return pid;
}

}  // namespace

void start_each_command_with_an_empty_cache_at(const std::string& folder) {
  cold_cache = folder;
  setenv("SKEIN_CACHE_HOME", folder.c_str(), 1);
}

Running::Running(const Words& command) {
  std::filesystem::remove_all(cold_cache);
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // orphans become our children, so that they are counted
  child_ = spawn(command, out_, err_);
}

Running::~Running() {
  if (child_ != 0 && kill(child_, SIGKILL) == 0) waitpid(child_, nullptr, 0);
}

std::string Running::first_line() const {
  for (siginfo_t ended{}; ended.si_pid == 0; usleep(200)) {
    waitid(P_PID, child_, &ended, WEXITED | WNOHANG | WNOWAIT);
    const std::string text = out_.read_at(0, out_.size());
    if (const size_t end = text.find('\n'); end != std::string::npos) return text.substr(0, end);
  }
  throw std::runtime_error("a command ended early\n" + err_.read_at(0, err_.size()));
}

Usage Running::stop() {
  kill(child_, SIGTERM);
  return wait();
}

Usage Running::wait() {
  Usage usage;
  int status = 0;
  rusage used{};
  for (pid_t ended = 0; (ended = wait4(-1, &status, 0, &used)) > 0;) {
    usage.cpu_ns += nanos_of(used.ru_utime) + nanos_of(used.ru_stime);
    usage.peak_mib = std::max(usage.peak_mib, static_cast<double>(used.ru_maxrss) / 1024);
    if (ended == child_)
      usage.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  child_ = 0;
  usage.wall_ns =
      std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - started_).count();
  usage.out = out_.read_at(0, out_.size());
  usage.err = err_.read_at(0, err_.size());
  return usage;
}

Usage try_run(const Words& command) {
  return Running(command).wait();
}

Usage run(const Words& command) {
  Usage usage = try_run(command);
  if (usage.status != 0) {
    throw std::runtime_error(shell_command(command) + " ended with status " +
                             std::to_string(usage.status) + "\n" + usage.err);
  }
  return usage;
}

}  // namespace skein::bench
