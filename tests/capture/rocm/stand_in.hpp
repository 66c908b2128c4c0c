// The runtime's side of a rocprofiler-sdk that needs no GPU.
#pragma once

#include <functional>
#include <vector>

#include "capture/rocm/sdk.hpp"

namespace stand_in {

using namespace skein::rocm::sdk;

enum Operation : int32_t { hip_launch, hip_memcpy, hip_malloc, hip_last_error, hsa_copy = 0 };

// Loads the tool that ROCP_TOOL_LIBRARIES names, and has it finalized at exit.
void start(uint32_t version, std::vector<Agent> agents);

bool is_early();
// On CLOCK_MONOTONIC an hour ahead, as CLOCK_BOOTTIME is after a suspend.
uint64_t now();
void notify(CallbackKind kind, int32_t operation, Phase phase, void* payload,
            uint64_t correlation = 0);
// Around `inside`, which gets the call's correlation id.
void call(CallbackKind kind, int32_t operation, const std::function<void(uint64_t)>& inside = {});
// Kept until a flush or the watermark, if its kind is wanted.
void add(BufferKind kind, const void* record, size_t size);
void drop(uint64_t records);
void flush();

}  // namespace stand_in
