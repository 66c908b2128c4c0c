// Uploads the same weights before each kernel. The fix uploads them once.
#include <vector>

#include "device.hpp"

[[gnu::noinline]] void upload_weights(const Device& device, const std::vector<char>& weights) {
  check(clEnqueueWriteBuffer(device.queue, device.buffer, CL_TRUE, 0, weights.size(),
                             weights.data(), 0, nullptr, nullptr));
}

int main(int argc, char** argv) {
  const Housekeeping housekeeping;
  const std::vector<char> weights(64 << 20, 1);
  const Device device(weights.size());
  for (int step = 0; step < 300; ++step) {
    if (step == 0 || !is_fixed(argc, argv)) upload_weights(device, weights);
    device.launch(2200);
  }
  check(clFinish(device.queue));
}
