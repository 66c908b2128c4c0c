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

inline void await_earlier_instructions() {
#if defined(__x86_64__)
  __builtin_ia32_lfence();
#else
  asm volatile("isb" ::: "memory");
#endif
}

struct Halves {
  uint32_t lower;
  uint32_t upper;
};

constexpr Halves halves_of(uint64_t ticks) {
  return {static_cast<uint32_t>(ticks), static_cast<uint32_t>(ticks >> 32)};
}

// x86 gives the counter in two registers, and compilers would join them only to split them again.
inline Halves cycle_counter_halves() {
#if defined(__x86_64__)
  Halves halves{};
  asm volatile("rdtsc" : "=a"(halves.lower), "=d"(halves.upper));
  return halves;
#else
  return halves_of(cycle_counter());
#endif
}

// What a session's ticks are.
enum class TickSource : uint32_t { cycle_counter, monotonic };

inline uint64_t read_ticks(TickSource source) {
  return source == TickSource::cycle_counter ? cycle_counter() : monotonic_ns();
}

}  // namespace skein::live
