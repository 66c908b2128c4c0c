// The clock that every device is mapped to.
#pragma once

#include <cstdint>
#include <ctime>

namespace skein::clock {

inline int64_t host_now_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace skein::clock
