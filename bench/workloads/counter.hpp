#pragma once

namespace skein::bench {

// Reads the cycle counter, and keeps nothing.
inline void read_counter() {
#if defined(__x86_64__)
  asm volatile("rdtsc" : : : "rax", "rdx");
#else
  asm volatile("mrs x9, cntvct_el0" : : : "x9");
#endif
}

}  // namespace skein::bench
