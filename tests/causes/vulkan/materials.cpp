// Creates the same pipelines anew for each frame. The fix keeps them.
#include "device.hpp"

[[gnu::noinline]] void load_materials(Device& device) {
  for (int material = 0; material < 40; ++material) device.create_pipeline();
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  Device device;
  for (int frame = 0; frame < 100; ++frame) {
    if (!is_fixed(argc, argv)) load_materials(device);
    device.record(7000);
    device.submit();
    check(vkQueueWaitIdle(device.queue));
  }
}
