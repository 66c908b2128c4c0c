#include "collector/symbols/generated/other_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <sstream>

#include "base/proc_files.hpp"
#include "base/process_times.hpp"

namespace skein::symbols {
namespace {

constexpr Nanos second = 1'000'000'000;

}  // namespace

OtherProcess::OtherProcess(int64_t pid) : pid_(pid), inner_pid_(pid), user_(geteuid()) {
  std::istringstream lines(proc_file(pid, "status"));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line.substr(line.find(':') + 1));
    // "Uid: REAL EFFECTIVE ..." and "NSpid: OUTER ... INNER". A zombie has no memory to measure.
    if (line.starts_with("Uid:")) fields >> user_ >> user_;
    if (line.starts_with("VmSize:")) was_alive_ = true;
    if (!line.starts_with("NSpid:")) continue;
    for (int64_t number = 0; fields >> number;) inner_pid_ = number;
  }
  const uint64_t ticks = start_ticks_of(pid);
  start_ = nanos_of_ticks(ticks != 0 ? ticks : start_ticks_of(getpid()));
}

bool OtherProcess::was_started_with(std::string_view option) const {
  return proc_file(pid_, "cmdline").find(option) != std::string::npos ||
         proc_file(pid_, "environ").find(option) != std::string::npos;
}

std::string OtherProcess::read(uint64_t address, size_t size) const {
  std::string bytes(size, '\0');
  const iovec here = {bytes.data(), size};
  const iovec there = {reinterpret_cast<void*>(address), size};
  const ssize_t got = process_vm_readv(static_cast<pid_t>(pid_), &here, 1, &there, 1, 0);
  bytes.resize(std::max<ssize_t>(got, 0));
  return bytes;
}

File OtherProcess::open_folder(const std::string& path) const {
  constexpr int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
  const int inside = open(fmt::format("/proc/{}/root{}", pid_, path).c_str(), flags);
  return {inside >= 0 ? inside : open(path.c_str(), flags), path};
}

File OtherProcess::open_own_file(const File& folder, const std::string& name) const {
  // A file's time comes from a clock that lags by a tick.
  constexpr Nanos slack = second / 50;
  const Nanos boot = time_on(CLOCK_REALTIME).value_or(0) - time_on(CLOCK_BOOTTIME).value_or(0);
  const Nanos started = boot + start_ - slack;
  struct stat status {};
  const auto is_its_own = [&] {
    return S_ISREG(status.st_mode) && status.st_uid == user_ &&
           status.st_mtim.tv_sec >= started / second &&
           (status.st_mtim.tv_sec > started / second || status.st_mtim.tv_nsec >= started % second);
  };
  // Opening a device can have effects, and the name may be given to another file meanwhile.
  if (fstatat(folder.descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
      !is_its_own()) {
    return {};
  }
  File file(openat(folder.descriptor(), name.c_str(),
                   O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
            name);
  return fstat(file.descriptor(), &status) == 0 && is_its_own() ? std::move(file) : File();
}

}  // namespace skein::symbols
