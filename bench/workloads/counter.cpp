// The least that a tracer can cost: it reads the cycle counter twice, and keeps nothing.
#include "workload.hpp"

namespace {

void read_counter() {
#if defined(__x86_64__)
  asm volatile("rdtsc" : : : "rax", "rdx");
#else
  asm volatile("mrs x9, cntvct_el0" : : : "x9");
#endif
}

struct Tracer {
  template <size_t site>
  static void zone(const auto& body) {
    read_counter();
    body();
    read_counter();
  }
};

}  // namespace

int main(int argc, char** argv) {
  return skein::bench::run_workload<Tracer>(argc, argv);
}
