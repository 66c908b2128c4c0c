#include "base/janitor.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>

#include "base/old_glibc.hpp"

namespace skein {
namespace {

bool janitors_have_processes = false;
// For the signal handler. One that finds no place here still cleans up, just after the end.
std::array<std::atomic<const Janitor*>, 8> janitors_on_duty;

// Other threads of a process that is ending may still add files.
void remove_for_good(const std::string& path) {
  std::error_code error;
  for (int attempt = 0; attempt == 0 || (error && attempt < 10); ++attempt)
    std::filesystem::remove_all(path, error);
}

[[noreturn]] void await_and_remove(int line, const std::string& path) {
  dup2(line, STDIN_FILENO);
  close_descriptors_from(STDIN_FILENO + 1);
  char unused = 0;
  if (read(STDIN_FILENO, &unused, 1) == 0) remove_for_good(path);
  _exit(0);
}

}  // namespace

void Janitor::use_processes() {
  janitors_have_processes = true;
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE}) {
    if (std::signal(number, end_by_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

Janitor::Janitor(std::string path) : path_(std::move(path)) {
  std::array<int, 2> ends{};
  if (!janitors_have_processes ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return;
  line_ = File(ends[0], "a socket");
  const File childs_end(ends[1], "a socket");

  // The child keeps them blocked.
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  child_ = fork();
  if (child_ == 0) await_and_remove(childs_end.descriptor(), path_);
  // Out of reach of a SIGKILL for our group. The child may not run for a long while, so it cannot
  // be left to do this itself.
  if (child_ > 0) setpgid(child_, child_);
  for (std::atomic<const Janitor*>& place : janitors_on_duty) {
    if (const Janitor* none = nullptr; place.compare_exchange_strong(none, this)) break;
  }
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

Janitor::~Janitor() {
  dismiss_child();
  for (std::atomic<const Janitor*>& place : janitors_on_duty) {
    if (place == this) place = nullptr;
  }
  remove_for_good(path_);
}

// So that nothing is left by the time that the shell prompts again.
void Janitor::end_by_signal(int number) {
  for (const Janitor* janitor : janitors_on_duty) {
    if (janitor != nullptr) janitor->dismiss_child();
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void Janitor::dismiss_child() const {
  if (child_ < 0) return;
  shutdown(line_.descriptor(), SHUT_WR);
  while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace skein
