// The probes that need no headers: their few functions take only numbers and pointers.
#include <cstdint>
#include <cstdlib>

#include "capture/probe/probe.hpp"

namespace skein::probe {
namespace {

constexpr size_t bytes = size_t{1} << 20;

}  // namespace

void cuda() {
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

// HIP fills memory with a kernel.
void rocm() {
  const char* root = std::getenv("ROCM_PATH");
  const Library hip({"libamdhip64.so.7",
                     std::string(root != nullptr ? root : "/opt/rocm") + "/lib/libamdhip64.so"},
                    "this needs an AMD GPU and ROCm 7. If you have them, set ROCM_PATH.");
  void* memory = nullptr;
  check(hip.find<int(void**, size_t)>("hipMalloc")(&memory, bytes), "hipMalloc",
        "see whether rocminfo shows a GPU.");
  check(hip.find<int(void*, int, size_t)>("hipMemset")(memory, 1, bytes), "hipMemset");
  check(hip.find<int()>("hipDeviceSynchronize")(), "hipDeviceSynchronize");
}

// As a program that is linked to ROCTx would find it.
void roctx() {
  void* mark = dlsym(RTLD_DEFAULT, "roctxMarkA");
  if (mark == nullptr) throw std::runtime_error("LD_PRELOAD had no effect; check Skein's files.");
  reinterpret_cast<void (*)(const char*)>(mark)("probe");
}

}  // namespace skein::probe
