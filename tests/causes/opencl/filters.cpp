// Builds the same kernel anew for each image. The fix keeps it.
#include "device.hpp"

[[gnu::noinline]] void prepare_filter(Device& device) {
  device.build();
  check(clFlush(device.queue));
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  Device device;
  for (int image = 0; image < 40; ++image) {
    if (!is_fixed(argc, argv)) prepare_filter(device);
    device.launch(20'000);
    check(clFinish(device.queue));
  }
}
