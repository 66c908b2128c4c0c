// A HIP program with two streams, a kernel that needs scratch memory, and a call that fails. With
// an argument, RCCL and two GPUs, it also reduces 4096 bytes between them.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

#ifdef WITH_RCCL
#include <rccl/rccl.h>
#endif

// An array that is indexed at run time does not fit the registers.
__global__ void spill(int* data) {
  volatile int local[2048];
  for (int i = 0; i < 2048; ++i) local[i] = i;
  data[threadIdx.x] = local[data[threadIdx.x] & 2047];
}

static void check(int status, int line) {
  if (status == 0) return;
  std::printf("error %d in line %d\n", status, line);
  std::exit(1);
}
#define CHECK(call) check(call, __LINE__)

static void reduce() {
#ifdef WITH_RCCL
  int devices = 0;
  CHECK(hipGetDeviceCount(&devices));
  if (devices < 2) return;
  ncclComm_t comms[2];
  hipStream_t streams[2];
  float* buffers[2];
  CHECK(ncclCommInitAll(comms, 2, nullptr));
  for (int i = 0; i < 2; ++i) {
    CHECK(hipSetDevice(i));
    CHECK(hipMalloc(&buffers[i], 4096));
    CHECK(hipStreamCreate(&streams[i]));
  }
  CHECK(ncclGroupStart());
  for (int i = 0; i < 2; ++i)
    CHECK(ncclAllReduce(buffers[i], buffers[i], 1024, ncclFloat, ncclSum, comms[i], streams[i]));
  CHECK(ncclGroupEnd());
  for (hipStream_t stream : streams) CHECK(hipStreamSynchronize(stream));
  for (ncclComm_t comm : comms) CHECK(ncclCommDestroy(comm));
  std::puts("reduced");
#endif
}

int main(int argc, char**) {
  int* data = nullptr;
  CHECK(hipMalloc(&data, 4100));
  CHECK(hipMemset(data, 0, 4100));
  hipStream_t streams[2];
  for (hipStream_t& stream : streams) CHECK(hipStreamCreate(&stream));
  for (hipStream_t stream : streams) spill<<<1, 64, 0, stream>>>(data);
  CHECK(hipDeviceSynchronize());
  if (argc > 1) reduce();
  void* too_large = nullptr;
  return hipMalloc(&too_large, size_t{1} << 50) == hipErrorOutOfMemory ? 0 : 1;
}
