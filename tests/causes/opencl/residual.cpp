// Reads a value back after each kernel, so host and device take turns. The fix reads it at the end.
#include "device.hpp"

[[gnu::noinline]] cl_uint read_residual(const Device& device) {
  cl_uint value = 0;
  check(clEnqueueReadBuffer(device.queue, device.buffer, CL_TRUE, 0, sizeof value, &value, 0,
                            nullptr, nullptr));
  return value;
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  const Device device;
  for (int step = 0; step < 200; ++step) {
    handle_batches(5);
    device.launch(5500);
    if (!is_fixed(argc, argv)) read_residual(device);
  }
  read_residual(device);
}
