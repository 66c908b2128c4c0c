// Imports orders, and searches all earlier ones for a duplicate of each. The fix is a bitmap.
#include <vector>

#include "ordinary.hpp"

[[gnu::noinline]] bool is_duplicate(const std::vector<int>& seen, int id) {
  size_t matches = 0;
  for (const int other : seen) matches += other == id ? 1 : 0;
  return matches > 0;
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  constexpr int orders = 80'000;
  std::vector<int> seen;
  std::vector<bool> known(orders);
  for (int order = 0; order < orders; ++order) {
    const int id = order * 7919 % orders;
    if (fixed ? known[id] : is_duplicate(seen, id)) return 1;
    seen.push_back(id);
    known[id] = true;
    if (order % 100 == 0) handle_batches(1);
  }
}
