// Twelve threads on two CPUs meet at a barrier that spins. The fix has a thread for each CPU.
#include <atomic>
#include <vector>

#include "ordinary.hpp"

std::atomic<int> arrivals = 0;

[[gnu::noinline]] void meet_others(int expected) {
  ++arrivals;
  while (arrivals < expected) {
  }
}

[[gnu::noinline]] void relax_grid(int threads) {
  for (int sweep = 1; sweep <= 75; ++sweep) {
    handle_batches(24 / threads);
    meet_others(sweep * threads);
  }
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  const int threads = is_fixed(argc, argv) ? 2 : 12;
  std::vector<std::thread> pool;
  for (int i = 0; i < threads; ++i) pool.emplace_back(relax_grid, threads);
  for (std::thread& thread : pool) thread.join();
}
