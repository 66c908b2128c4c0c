// How long the kernel has held a process's cgroup back for having used up its CPU quota.
#pragma once

#include <string>
#include <vector>

#include "model/entities.hpp"

namespace skein::collector {

class Throttling {
 public:
  // It finds the limits that the process is under now, in both versions of cgroups.
  explicit Throttling(int64_t pid, const std::string& mount = "/sys/fs/cgroup");

  // The sum over all processors. It costs nothing if there is no limit.
  [[nodiscard]] Nanos total() const;

 private:
  std::vector<std::string> statistics_;  // the paths of cpu.stat
};

}  // namespace skein::collector
