// A CUDA program, or with hipcc a HIP one, that prints how many kernels the device really ran. It
// uses streams, a graph, copies and a fill.
#include <cstdio>
#include <cstdlib>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

__global__ void count(int* runs) {
  if (blockIdx.x + threadIdx.x == 0) atomicAdd(runs, 1);
}

static void check(GPU(Error_t) status) {
  if (status == GPU(Success)) return;
  std::printf("error: %s\n", GPU(GetErrorString)(status));
  std::exit(1);
}

int main() {
  int* runs = nullptr;
  check(GPU(Malloc)(&runs, sizeof *runs));
  check(GPU(Memset)(runs, 0, sizeof *runs));
  GPU(Stream_t) streams[2];
  for (auto& stream : streams) check(GPU(StreamCreate)(&stream));
  for (int i = 0; i < 100'000; ++i) count<<<4, 64, 0, streams[i % 2]>>>(runs);

  GPU(Graph_t) graph;
  GPU(GraphExec_t) replay;
  check(GPU(StreamBeginCapture)(streams[0], GPU(StreamCaptureModeGlobal)));
  for (int i = 0; i < 3; ++i) count<<<1, 32, 0, streams[0]>>>(runs);
  check(GPU(StreamEndCapture)(streams[0], &graph));
  check(GPU(GraphInstantiateWithFlags)(&replay, graph, 0));
  for (int i = 0; i < 10; ++i) check(GPU(GraphLaunch)(replay, streams[0]));

  int total = 0;
  check(GPU(DeviceSynchronize)());
  check(GPU(Memcpy)(&total, runs, sizeof total, GPU(MemcpyDeviceToHost)));
  check(GPU(Free)(runs));
  std::printf("%d dispatches\n", total);
}
