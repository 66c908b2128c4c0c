// The device runs dry while the host lays out each tile. The fix lays them out faster.
#include "device.hpp"

[[gnu::noinline]] void lay_out_tile(bool fixed) {
  CRUNCH(fixed ? 500 : 12'000);
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  const Device device;
  for (int tile = 0; tile < 160; ++tile) {
    lay_out_tile(is_fixed(argc, argv));
    device.launch(5000);
  }
  check(clFinish(device.queue));
}
