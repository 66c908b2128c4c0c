// A few queries make a kernel run a hundred times as long. The fix bounds its rounds.
#include "device.hpp"

[[gnu::noinline]] void run_query(const Device& device, int rounds) {
  device.launch(rounds);
  check(clFinish(device.queue));
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  const Device device;
  for (int query = 0; query < 400; ++query)
    run_query(device, query % 80 == 50 && !is_fixed(argc, argv) ? 240'000 : 2000);
}
