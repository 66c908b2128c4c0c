// Uses each part of CUDA that the source follows, once. scripts/hardware-cuda.sh states what its trace must
// have. With WITH_NCCL it also makes a collective of all the machine's GPUs.
#include <nvtx3/nvToolsExtCudaRt.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#ifdef WITH_NCCL
#include <nccl.h>
#endif

static void check(int status, int line) {
  if (status == 0) return;
  std::printf("error %d at line %d\n", status, line);
  std::exit(1);
}
#define CHECK(call) check(call, __LINE__)

// About 50 ms, so the wait for it is real.
__global__ void produce() {
  for (const long long start = clock64(); clock64() - start < 80'000'000;) {
  }
}
__global__ void consume() {}
__global__ void captured() {}
__global__ void touch(char* bytes) {
  bytes[size_t{blockIdx.x} << 16] += 1;
}

static void wait_between_streams(cudaStream_t first, cudaStream_t second) {
  // Loading a kernel at its first launch would wait for the other.
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, consume));
  cudaEvent_t produced;
  CHECK(cudaEventCreateWithFlags(&produced, cudaEventDisableTiming));
  nvtxNameCudaStreamA(first, "producer");
  for (int i = 0; i < 20; ++i) {
    produce<<<1, 1, 0, first>>>();
    CHECK(cudaEventRecord(produced, first));
    CHECK(cudaStreamWaitEvent(second, produced));
    consume<<<1, 1, 0, second>>>();
  }
}

static void replay_graph(cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  nvtxRangePushA("capturing");
  captured<<<1, 1, 0, stream>>>();
  nvtxRangePop();
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  for (int i = 0; i < 5; ++i) CHECK(cudaGraphLaunch(replay, stream));
}

static void use_memory(cudaStream_t stream) {
  constexpr size_t size = size_t{64} << 20;
  void* pooled = nullptr;
  CHECK(cudaMallocAsync(&pooled, size, stream));
  CHECK(cudaFreeAsync(pooled, stream));

  char* managed = nullptr;
  CHECK(cudaMallocManaged(&managed, size));
  for (size_t at = 0; at < size; at += 4096) managed[at] = 1;
  touch<<<size / 65'536, 1, 0, stream>>>(managed);
  CHECK(cudaStreamSynchronize(stream));

  CHECK(cudaMalloc(&pooled, size_t{1} << 50) != cudaErrorMemoryAllocation);
  cudaGetLastError();
}

static void reduce() {
#ifdef WITH_NCCL
  int gpus = 0;
  CHECK(cudaGetDeviceCount(&gpus));
  std::vector<ncclComm_t> ranks(gpus);
  std::vector<float*> buffers(gpus);
  CHECK(ncclCommInitAll(ranks.data(), gpus, nullptr));
  for (int i = 0; i < gpus; ++i) {
    CHECK(cudaSetDevice(i));
    CHECK(cudaMalloc(&buffers[i], 4096));
  }
  CHECK(ncclGroupStart());
  for (int i = 0; i < gpus; ++i) {
    CHECK(cudaSetDevice(i));
    CHECK(ncclAllReduce(buffers[i], buffers[i], 1024, ncclFloat, ncclSum, ranks[i], nullptr));
  }
  CHECK(ncclGroupEnd());
  for (int i = 0; i < gpus; ++i) {
    CHECK(cudaSetDevice(i));
    CHECK(cudaDeviceSynchronize());
  }
#endif
}

int main() {
  cudaStream_t streams[2];
  for (auto& stream : streams) CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  wait_between_streams(streams[0], streams[1]);
  CHECK(cudaDeviceSynchronize());
  replay_graph(streams[0]);
  use_memory(streams[0]);
  reduce();
}
