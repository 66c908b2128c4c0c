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
      stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuKernelGetName);
      stand_in::call(driver, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                     [&](uint32_t id) { run(kernel(name), id); });
    });
    stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020);
  }
}

void launch_on(uint32_t stream, const char* name, uint64_t delay_us, uint64_t length_us) {
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, [&](uint32_t id) {
    Kernel record = kernel(name);
    record.streamId = stream;
    record.correlationId = id;
    stand_in::add(record.kind, [&](const stand_in::Clock& now) {
      usleep(50);
      record.start = now() + delay_us * 1000;
      record.end = record.start + length_us * 1000;
      return bytes_of(record);
    });
  });
  usleep(50);
}

// NOLINTBEGIN(performance-no-int-to-ptr): the stand-in's handles are numbers
void capture(uintptr_t node) {
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, [&](uint32_t /*id*/) {
    CUpti_GraphData graph{.node = reinterpret_cast<CUgraphNode>(node)};
    stand_in::announce(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, &graph);
  });
}

void clone_node(uintptr_t original, uintptr_t node) {
  CUpti_GraphData graph{.node = reinterpret_cast<CUgraphNode>(node),
                        .originalNode = reinterpret_cast<CUgraphNode>(original)};
  stand_in::announce(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, &graph);
  graph.node = graph.originalNode;
  stand_in::announce(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, &graph);
}
// NOLINTEND(performance-no-int-to-ptr)

void replay(const std::map<uintptr_t, const char*>& kernels_of_nodes) {
  stand_in::call(runtime, CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000, [&](uint32_t id) {
    for (const auto& [node, name] : kernels_of_nodes) {
      Kernel record = kernel(name);
      record.graphNodeId = node;
      run(record, id);
    }
  });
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
  scenarios.merge(program::stream_scenarios());
  scenarios.merge(program::device_scenarios());
  scenarios.merge(program::nccl_scenarios());
  if (argc != 2 || !scenarios.contains(argv[1])) return 2;
  scenarios.at(argv[1])();
}
