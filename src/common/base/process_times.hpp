// The kernel's clocks, and the time at which /proc says that a process began. All in nanoseconds.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>

namespace skein {

// None for the CPU clock of a process that is gone.
std::optional<int64_t> time_on(clockid_t clock);

// /proc counts times in ticks since boot.
int64_t nanos_of_ticks(uint64_t ticks);
// Zero if the process is gone.
uint64_t start_ticks_of(int64_t pid);

}  // namespace skein
