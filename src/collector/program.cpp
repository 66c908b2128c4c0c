#include "collector/program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>

#include "base/text.hpp"
#include "collector/proc.hpp"
#include "live/clock.hpp"

namespace skein::collector {
namespace {

// Whoever waits for the end of a pipe, or for a lock, must see it when the program lets go. Only
// standard error stays, for the summary. What this process has opened itself is closed on exec.
void close_inherited_descriptors() {
  const File nothing = File::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
    dup3(nothing.descriptor(), stream, O_CLOEXEC);
  std::error_code hidden;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", hidden)) {
    const int descriptor = std::atoi(entry.path().filename().c_str());
    if (descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0) close(descriptor);
  }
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

// glibc's posix_spawn() would leave the program its own two signals, 32 and 33, as ignored.
Program::Program(const std::string& path, const std::vector<std::string>& arguments,
                 const std::vector<std::string>& environment, SignalRelay& relay, live::Bell& bell)
    : relay_(relay) {
  // Orphans become our children, so that we know when the last one ends, and how.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::vector<char*> words = c_strings(arguments);
  const std::vector<char*> variables = c_strings(environment);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw CannotRun(path, errno);
  const File failure(ends[0], "a pipe");
  // The child waits until this one is closed.
  std::array<int, 2> gate{};
  if (pipe2(gate.data(), O_CLOEXEC) != 0) throw CannotRun(path, errno);
  const File gate_for_child(gate[0], "a pipe");
  File gate_keeper(gate[1], "a pipe");

  SignalRelay::take_over();
  pid_ = fork();
  if (pid_ == 0) {
    close(gate[1]);
    if (char nothing = 0; read(gate[0], &nothing, 1) < 0) _exit(126);
    relay.hand_back();
    execve(path.c_str(), words.data(), variables.data());
    _exit(write(ends[1], &errno, sizeof errno) < 0 ? 126 : 127);
  }
  int error = errno;
  close(ends[1]);
  if (pid_ < 0) throw CannotRun(path, error);
  relay.stand_beside(pid_, arguments);
  gate_keeper = File();
  if (read(failure.descriptor(), &error, sizeof error) > 0) {
    waitpid(pid_, nullptr, 0);
    throw CannotRun(path, error);
  }
  SignalRelay::start(bell);
  close_inherited_descriptors();
}

Program::~Program() {
  SignalRelay::forget_bell();
}

bool Program::is_zombie() const {
  return !wait_status_ && is_zombie_child(pid_);
}

bool Program::reap(store::ProcessTable& processes) {
  while (true) {
    int status = 0;
    const pid_t child = waitpid(-1, &status, WNOHANG);
    if (child <= 0) return child == 0;
    const Nanos now = live::monotonic_ns();
    processes.note_gone(child, status, now, now);
    if (child != pid_) continue;
    relay_.stop();
    wait_status_ = status;
  }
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
