// Reads NCCL's collectives from the ranges that it pushes, and tells the CUDA source of them.
// Unlike its functions, those can be seen where NCCL is linked statically.
#pragma once

#include <skein/abi.h>

#include <string_view>

namespace skein::nvtx::nccl {

constexpr std::string_view category = "nvtx:NCCL";

// For each range of that category, on its thread. `args` are those of its payload, or null.
void begin(std::string_view name, const skein_arg* args);
void end(const skein_arg* args);

}  // namespace skein::nvtx::nccl
