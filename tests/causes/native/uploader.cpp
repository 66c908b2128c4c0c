// Pauses after each chunk, for a rate limit that no longer exists. The fix does not.
#include "ordinary.hpp"

[[gnu::noinline]] int respect_rate_limit(int pauses) {
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return pauses + 1;
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  int pauses = 0;
  for (int chunk = 0; chunk < 200; ++chunk) {
    handle_batches(5);
    if (!fixed) pauses = respect_rate_limit(pauses);
  }
}
