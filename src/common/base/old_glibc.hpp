// What glibc 2.28, which the packages run on, has no function for.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <string_view>

namespace skein {

// Calls this new have the same number on every architecture.
constexpr long pidfd_open_call = 434;
constexpr long close_range_call = 436;

// Negative, with errno set, if it fails.
inline int open_pidfd(int64_t pid) {
  return static_cast<int>(syscall(pidfd_open_call, pid, 0));
}

// It allocates nothing, so it is safe after a fork.
inline void close_descriptors_from(int first) {
  if (syscall(close_range_call, first, ~0U, 0) == 0) return;
  const int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
  alignas(dirent64) std::array<char, 4096> entries;
  for (long size = 0; (size = syscall(SYS_getdents64, folder, &entries, sizeof entries)) > 0;) {
    for (long place = 0; place < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[place]);
      const auto descriptor = static_cast<int>(std::strtol(entry->d_name, nullptr, 10));
      if (descriptor >= first && descriptor != folder) close(descriptor);
      place += entry->d_reclen;
    }
  }
  close(folder);
}

// Such as "SIGKILL". Empty for a real-time signal.
constexpr std::string_view name_of_signal(int number) {
  static_assert(SIGUSR1 == 10 && SIGSYS == 31);
  constexpr std::array<std::string_view, 32> names = {
      "",          "SIGHUP",  "SIGINT",    "SIGQUIT", "SIGILL",   "SIGTRAP", "SIGABRT", "SIGBUS",
      "SIGFPE",    "SIGKILL", "SIGUSR1",   "SIGSEGV", "SIGUSR2",  "SIGPIPE", "SIGALRM", "SIGTERM",
      "SIGSTKFLT", "SIGCHLD", "SIGCONT",   "SIGSTOP", "SIGTSTP",  "SIGTTIN", "SIGTTOU", "SIGURG",
      "SIGXCPU",   "SIGXFSZ", "SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGPOLL", "SIGPWR",  "SIGSYS"};
  return static_cast<size_t>(number) < names.size() ? names[number] : "";
}

}  // namespace skein
