// What the NVTX source tells the CUDA source, whose library exports these. Neither links the other.
#pragma once

#include <skein/abi.h>

#include <array>
#include <cstdint>

namespace skein::cuda {

// One call of NCCL, or a group of them on one communicator.
struct Collective {
  std::array<char, 24> name;  // "ncclAllReduce"
  uint64_t communicator;      // the same on all its ranks. Like the next two, 0 if unknown
  uint64_t ranks;
  uint64_t bytes;
};

}  // namespace skein::cuda

extern "C" {

// The kernels that this thread launches belong to it, until a call with null.
SKEIN_API void skein_cuda_in_collective(const skein::cuda::Collective* collective);
SKEIN_API void skein_cuda_name_stream(void* stream, const char* name);
}
