// Keeps a sliding window by erasing a vector's front, so the time is in memmove. The fix is a ring.
#include <vector>

#include "ordinary.hpp"

[[gnu::noinline]] void slide_window(std::vector<double>& window, double reading) {
  window.erase(window.begin());
  window.push_back(reading);
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  std::vector<double> window(400'000);
  for (int reading = 0; reading < 20'000; ++reading) {
    if (fixed) {
      window[reading % window.size()] = reading;
    } else {
      slide_window(window, reading);
    }
    if (reading % 25 == 0) handle_batches(1);
  }
  return window[7] < 0 ? 1 : 0;
}
