// A few frames stop to unpack a piece of terrain. The fix has it unpacked already.
#include "device.hpp"

[[gnu::noinline]] void unpack_terrain() {
  CRUNCH(250'000);
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  const Device device;
  device.record(5000);
  for (int frame = 0; frame < 200; ++frame) {
    handle_batches(2);
    if (frame % 50 == 30 && !is_fixed(argc, argv)) unpack_terrain();
    check(vkQueueWaitIdle(device.queue));
    device.submit();
  }
  check(vkQueueWaitIdle(device.queue));
}
