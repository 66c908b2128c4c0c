// skein-probe SOURCE: exits with 0 after its work, or else prints why it could not do that.
#include <unistd.h>

#include <cstdio>
#include <map>
#include <string_view>

#include "capture/probe/probe.hpp"

int main(int argc, char** argv) try {
  using namespace skein::probe;
  const std::map<std::string_view, void (*)()> probes = {
#ifdef SKEIN_HAS_VULKAN
      {"vulkan", vulkan},
#endif
#ifdef SKEIN_HAS_OPENCL
      {"opencl", opencl},
#endif
#ifdef SKEIN_HAS_NVTX
      {"nvtx", nvtx},
#endif
      {"cuda", cuda},     {"rocm", rocm}, {"roctx", roctx}};
  if (argc != 2 || !probes.contains(argv[1]))
    throw std::runtime_error("Run `skein doctor` instead.");
  alarm(30);  // a driver may hang
  probes.at(argv[1])();
} catch (const std::exception& error) {
  std::printf("skein-probe: %s\n", error.what());
  return 1;
}
