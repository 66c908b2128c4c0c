// It needs no headers: these few functions take only numbers and pointers.
#include <cstdint>

#include "capture/probe/probe.hpp"

namespace skein::probe {

void cuda() {
  constexpr size_t bytes = size_t{1} << 20;
  const Library driver({"libcuda.so.1"}, "CUDA needs an NVIDIA GPU and its driver.");
  check(driver.find<int(unsigned)>("cuInit")(0), "cuInit", "see whether nvidia-smi shows a GPU.");
  int device = 0;
  void* context = nullptr;
  uint64_t memory = 0;
  check(driver.find<int(int*, int)>("cuDeviceGet")(&device, 0), "cuDeviceGet");
  check(driver.find<int(void**, int)>("cuDevicePrimaryCtxRetain")(&context, device),
        "Making a context");
  check(driver.find<int(void*)>("cuCtxSetCurrent")(context), "cuCtxSetCurrent");
  check(driver.find<int(uint64_t*, size_t)>("cuMemAlloc_v2")(&memory, bytes), "cuMemAlloc");
  check(driver.find<int(uint64_t, uint8_t, size_t)>("cuMemsetD8_v2")(memory, 1, bytes),
        "cuMemsetD8");
  check(driver.find<int()>("cuCtxSynchronize")(), "cuCtxSynchronize");
}

}  // namespace skein::probe
