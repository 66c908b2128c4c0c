#include <cstdlib>

#include "capture/probe/probe.hpp"

namespace skein::probe {

// HIP fills memory with a kernel.
void rocm() {
  constexpr size_t bytes = size_t{1} << 20;
  const char* root = std::getenv("ROCM_PATH");
  const Library hip(
      {"libamdhip64.so.7", "libamdhip64.so.6",
       std::string(root != nullptr ? root : "/opt/rocm") + "/lib/libamdhip64.so"},
      "this needs an AMD GPU and ROCm 6.2 or later. If you have them, set ROCM_PATH.");
  void* memory = nullptr;
  check(hip.find<int(void**, size_t)>("hipMalloc")(&memory, bytes), "hipMalloc",
        "see whether rocminfo shows a GPU.");
  check(hip.find<int(void*, int, size_t)>("hipMemset")(memory, 1, bytes), "hipMemset");
  check(hip.find<int()>("hipDeviceSynchronize")(), "hipDeviceSynchronize");
}

}  // namespace skein::probe
