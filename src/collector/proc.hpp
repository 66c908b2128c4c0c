// What the kernel tells about other processes.
#pragma once

#include <cstdint>
#include <vector>

#include "model/entities.hpp"

namespace skein::collector {

// False for a child of this process: waitpid() will tell more.
bool has_ended_elsewhere(int64_t pid);

// As far as /proc shows them.
Process describe_process(int64_t pid, Nanos now);
std::vector<int64_t> children_of(int64_t pid);

}  // namespace skein::collector
