// The two clocks of a recording: the cycle counter that threads read, and the one it is mapped to.
#pragma once

#include <cstdint>
#include <ctime>

namespace skein::live {

inline int64_t monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// Not serialising: a fence would double the cost of a zone to move its ends by a few nanoseconds.
inline uint64_t cycle_counter() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
#error "Skein supports x86-64 and aarch64"
#endif
}

// What a session's ticks are.
enum class TickSource : uint32_t { cycle_counter, monotonic };

inline uint64_t read_ticks(TickSource source) {
  return source == TickSource::cycle_counter ? cycle_counter() : monotonic_ns();
}

}  // namespace skein::live
