#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include <dlfcn.h>
#include "base/error.hpp"
#include "support/scratch.hpp"

namespace skein::test {

Child::Child(const Words& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw file_error("create", "a pipe", errno);
  const File reading_end(ends[0], "a pipe");
  in_ = File(ends[1], "a pipe");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, reading_end.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out_.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err_.descriptor(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // A test run in the background inherits SIGINT and SIGQUIT as ignored.
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  const int error = posix_spawnp(&pid_, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw file_error("run", command[0], error);
}

Child::~Child() {
  if (pid_ == 0) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Child::await_output(std::string_view text) const {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (output().find(text) == std::string::npos) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the child never printed " + in_quotes(text) + ": " + errors());
    }
    std::this_thread::sleep_for(1ms);
  }
}

Outcome Child::wait() {
  in_.close();
  int status = 0;
  waitpid(pid_, &status, 0);
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          output(), errors()};
}

Outcome run(const Words& command) {
  return Child(command).wait();
}

std::string skein_path() {
  return in_build("bin/skein");
}

std::string program_path(std::string_view name) {
  return in_build("tests/bin/" + std::string(name));
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool on_path(const std::string& program) {
  return run({"sh", "-c", "command -v \"$0\"", program}).status == 0;
}

bool is_sanitized() {
  return !std::string_view(SKEIN_SANITIZE).empty();
}

Words sanitizer_runtime() {
  const void* symbol = dlsym(RTLD_DEFAULT, "__asan_init");
  Dl_info place{};
  if (symbol == nullptr || dladdr(symbol, &place) == 0) return {};
  return {std::string("LD_PRELOAD=") + place.dli_fname};
}

Words for_preloading() {
  return Words{"env", "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1"} +
         sanitizer_runtime();
}

bool in_ci() {
  const char* value = std::getenv("CI");
  return value != nullptr && *value != '\0';
}

}  // namespace skein::test
