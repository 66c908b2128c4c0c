// `workload-needle ZONES`: the mix, with one zone of a microsecond in its middle.
#include "skein.hpp"

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  using Mix = skein::bench::Mix<skein::bench::SkeinTracer>;
  if (argc != 2) return 2;
  const uint64_t half = std::strtoull(argv[1], nullptr, 10) / 2;
  Mix(half).run();
  // The first use of a site, and of the clock, takes longer.
  for (int use = 0; use < 2; ++use) {
    SKEIN_ZONE_DYNAMIC(use == 0 ? "warm-up" : "needle");
    const auto end = Clock::now() + std::chrono::microseconds(1);
    while (Clock::now() < end) asm volatile("");
  }
  Mix(half).run();
}
