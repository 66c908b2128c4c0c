// Waits for each frame as soon as it is submitted. The fix prepares the next frame meanwhile.
#include "device.hpp"

[[gnu::noinline]] void finish_frame(const Device& device) {
  check(vkQueueWaitIdle(device.queue));
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  const Device device;
  device.record(5000);
  for (int frame = 0; frame < 200; ++frame) {
    handle_batches(5);
    if (is_fixed(argc, argv)) finish_frame(device);
    device.submit();
    if (!is_fixed(argc, argv)) finish_frame(device);
  }
  finish_frame(device);
}
