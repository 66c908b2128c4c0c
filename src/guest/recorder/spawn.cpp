#include "recorder/spawn.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "recorder/environment.hpp"

// glibc's other name for clone(). ThreadSanitizer takes a call of that for a fork, and then
// crashes. NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace skein::recorder {
namespace {

using Path = std::array<char, PATH_MAX + 16>;

// PREFIX/bin/skein for PREFIX/lib/libskein.so, or else whichever the PATH has.
void find_collector(Path& program) {
  if (Dl_info library{}; dladdr(reinterpret_cast<void*>(&find_collector), &library) != 0 &&
                         realpath(library.dli_fname, program.data()) != nullptr) {
    constexpr std::string_view beside = "/../bin/skein";
    std::memcpy(std::strrchr(program.data(), '/'), beside.data(), beside.size() + 1);
    if (access(program.data(), X_OK) == 0) return;
  }
  program = {"skein"};
}

struct Launch {
  char* const* arguments;
  char* const* environment;
  posix_spawn_file_actions_t actions;
};

// Runs in a go-between that shares our memory and ends at once, which leaves the collector an
// orphan. It has no exit signal, and wait() does not see such a child.
int launch_and_leave(void* argument) {
  const auto& launch = *static_cast<const Launch*>(argument);
  pid_t collector = 0;
  return posix_spawnp(&collector, launch.arguments[0], &launch.actions, nullptr, launch.arguments,
                      launch.environment);
}

int launch_as_orphan(Launch& launch) {
  constexpr size_t stack_size = size_t{256} << 10;
  void* stack = mmap(nullptr, stack_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return errno;
  // A subreaper would adopt the orphan.
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  const pid_t go_between = __clone(launch_and_leave, static_cast<char*>(stack) + stack_size,
                                   CLONE_VM | CLONE_VFORK, &launch);
  int error = errno;
  if (int status = 0; go_between > 0 && waitpid(go_between, &status, __WCLONE) == go_between) {
    error = WEXITSTATUS(status);
  }
  prctl(PR_SET_CHILD_SUBREAPER, is_subreaper);
  munmap(stack, stack_size);
  return error;
}

// Not to the end of the pipe alone: a child that another thread forks may hold it open.
bool read_reply(int pipe, CollectorReply& reply) {
  constexpr int timeout_ms = 30'000;
  pollfd readable = {pipe, POLLIN, 0};
  for (size_t size = 0; size < reply.size() && poll(&readable, 1, timeout_ms) > 0;) {
    const ssize_t count = read(pipe, reply.data() + size, reply.size() - size);
    if (count <= 0) break;
    size += count;
    if (size >= 2 && reply[size - 1] == '\0' && reply[size - 2] == '\0') return true;
  }
  return false;
}

}  // namespace

int spawn_collector(const char* path, const char* options, bool may_join, CollectorReply& reply) {
  Path program{};
  find_collector(program);
  std::array<char, 16> pid{};
  std::snprintf(pid.data(), pid.size(), "%d", getpid());
  const std::array<const char*, 7> arguments = {program.data(), "collect",
                                                pid.data(),     may_join ? "join" : "new",
                                                path,           options == nullptr ? "" : options,
                                                nullptr};
  // A preloaded libskein would otherwise try to record the collector.
  const EnvironmentCopy environment("LD_PRELOAD=\0");

  std::array<int, 2> pipe{};
  if (environment.entries() == nullptr || pipe2(pipe.data(), O_CLOEXEC) != 0) return errno;
  Launch launch = {const_cast<char* const*>(arguments.data()), environment.entries(), {}};
  posix_spawn_file_actions_init(&launch.actions);
  posix_spawn_file_actions_adddup2(&launch.actions, pipe[1], STDOUT_FILENO);
  int error = launch_as_orphan(launch);
  posix_spawn_file_actions_destroy(&launch.actions);
  close(pipe[1]);
  if (error == 0 && !read_reply(pipe[0], reply)) error = EIO;
  close(pipe[0]);
  return error;
}

}  // namespace skein::recorder
