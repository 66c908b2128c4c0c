#include "collector/program.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>

#include "live/clock.hpp"

namespace skein::collector {
namespace {

constexpr std::array passed_on = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

// Shared with the signal handler.
std::atomic<pid_t> recipient;
std::atomic<live::Bell*> bell_to_ring;
std::atomic<bool> interrupted;

void handle_signal(int number, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  const pid_t program = recipient;
  // What comes from the terminal, or from the program itself, has reached the program already.
  const bool has_it = (info->si_code == SI_KERNEL && number != SIGHUP) || info->si_pid == program;
  if (number != SIGCHLD && program != 0 && !has_it) kill(program, number);
  if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM) {
    interrupted = true;
  }
  if (live::Bell* bell = bell_to_ring) bell->ring();
  errno = saved_errno;
}

// Returns the earlier mask, with the handled signals now blocked.
sigset_t take_over_signals() {
  struct sigaction action {};
  action.sa_sigaction = handle_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
  sigaddset(&action.sa_mask, SIGCHLD);
  for (const int number : passed_on) sigaddset(&action.sa_mask, number);
  sigset_t earlier;
  sigprocmask(SIG_BLOCK, &action.sa_mask, &earlier);

  sigaction(SIGCHLD, &action, nullptr);
  for (const int number : passed_on) {
    // One that is ignored, as under nohup, stays so for the program.
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
  return earlier;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Returns errno.
int check_runnable(const std::string& path) {
  if (access(path.c_str(), X_OK) != 0) return errno;
  return std::filesystem::is_directory(path) ? EISDIR : 0;
}

std::string remedy_for(const std::string& program, int error_number) {
  std::error_code unused;
  if (error_number == ENOENT && std::filesystem::is_regular_file(program, unused)) {
    return program.find('/') == std::string::npos
               ? "it is not on the PATH, so write ./" + program
               : "install the interpreter or loader that it names";
  }
  if (error_number == ENOENT || error_number == ENOTDIR) return "check its name, and the PATH";
  if (error_number == EACCES) return "make it executable with chmod +x";
  if (error_number == ENOEXEC) return "build it for this machine, or begin a script with #!";
  return "name a program after --";
}

}  // namespace

CannotRun::CannotRun(const std::string& program, int error_number)
    : Error(
          "cannot run " + in_quotes(program) + ": " + std::generic_category().message(error_number),
          remedy_for(program, error_number)),
      exit_status_(error_number == ENOENT ? 127 : 126) {}

std::string find_program(const std::string& name) {
  if (name.empty() || name.find('/') != std::string::npos) {
    if (const int error = check_runnable(name); error != 0) throw CannotRun(name, error);
    return name;
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path == nullptr ? "/bin:/usr/bin" : search_path);
  int worst = ENOENT;
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string path = (folder.empty() ? "." : folder) + "/" + name;
    const int error = check_runnable(path);
    if (error == 0) return path;
    if (error == EACCES && access(path.c_str(), F_OK) == 0) worst = error;
  }
  throw CannotRun(name, worst);
}

Program::Program(const std::string& path, const std::vector<std::string>& arguments,
                 const std::vector<std::string>& environment, live::Bell& bell) {
  // Orphans become our children, so that we know when the last one ends, and how.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t mask = take_over_signals();

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawn(&pid_, path.c_str(), nullptr, &attributes,
                                c_strings(arguments).data(), c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw CannotRun(path, error);

  recipient = pid_;
  bell_to_ring = &bell;
  // Only now, so that the program does not inherit it: a failed write is to be an error.
  std::signal(SIGPIPE, SIG_IGN);
  sigdelset(&mask, SIGCHLD);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
}

Program::~Program() {
  bell_to_ring = nullptr;
}

bool Program::is_zombie() const {
  siginfo_t info{};
  return !wait_status_ && waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid != 0;
}

bool Program::reap(store::ProcessTable& processes) {
  while (true) {
    int status = 0;
    const pid_t child = waitpid(-1, &status, WNOHANG);
    if (child <= 0) return child == 0;
    if (child == pid_) {
      recipient = 0;
      wait_status_ = status;
    }
    const bool exited = WIFEXITED(status);
    processes.note_gone(child, exited ? Ending::exited : Ending::signaled,
                        exited ? WEXITSTATUS(status) : WTERMSIG(status), live::monotonic_ns());
  }
}

bool Program::was_interrupted() {
  return interrupted;
}

void end_likewise(int wait_status) {
  std::fflush(nullptr);
  if (WIFEXITED(wait_status)) std::_Exit(WEXITSTATUS(wait_status));
  const int number = WTERMSIG(wait_status);
  // A core of ours would replace the program's.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  // Process 1 of a container cannot be killed from inside.
  std::_Exit(128 + number);
}

}  // namespace skein::collector
