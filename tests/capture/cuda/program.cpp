#include "program.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace program {

void* start_driver() {
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  if (path == nullptr) return nullptr;
  void* tool = dlopen(path, RTLD_NOW);
  if (reinterpret_cast<int (*)()>(dlsym(tool, "InitializeInjection"))() != 1) std::abort();
  return tool;
}

void announce_device(char uuid) {
  Device device{CUPTI_ACTIVITY_KIND_DEVICE};
  device.name = "NVIDIA H100";
  device.uuid.bytes[0] = uuid;
  device.isCudaVisible = 1;
  stand_in::add(device.kind, [&](const stand_in::Clock&) { return bytes_of(device); });
}

Kernel kernel(const char* name) {
  Kernel record{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  record.name = name;
  record.gridX = 80;
  record.blockX = 256;
  record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
  record.registersPerThread = 32;
  record.staticSharedMemory = 1024;
  record.dynamicSharedMemory = 512;
  return record;
}

void launch(const char* name, int times) {
  for (int i = 0; i < times; ++i) {
    stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, [&](uint32_t /*id*/) {
      stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                     [&](uint32_t id) { run(kernel(name), id); });
    });
    stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020);
  }
}

void synchronize() {
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020);
}

void wait_until(bool (*is_so)()) {
  for (int i = 0; !is_so(); ++i) {
    if (i == 20'000) std::abort();
    usleep(1000);
  }
}

}  // namespace program

// cuda_host SCENARIO
int main(int argc, char** argv) {
  program::Scenarios scenarios = program::plain_scenarios();
  scenarios.merge(program::scenarios_with_profilers());
  if (argc != 2 || !scenarios.contains(argv[1])) return 2;
  scenarios.at(argv[1])();
}
