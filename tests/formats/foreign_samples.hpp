// Small files in other tools' formats, for their readers' tests and as the fuzzer's seeds.
#pragma once

#include <string>
#include <vector>

namespace skein::test {

// The host of a profile, with one step that launches a kernel and a copy on a GPU. `start_ns` is
// its date.
std::string gpu_xspace(const std::string& host = "node",
                       uint64_t start_ns = 1'700'000'000'000'000'000);
// Two steps of a TPU, each with a loop around two operations.
std::string tpu_xspace();

// A history that begins late and runs out of memory.
std::string memory_snapshot();

extern const std::string rocprofv3_kernels;
extern const std::string rocprofv3_calls;
extern const std::string tracy_zones;
extern const std::string jaeger_trace;

}  // namespace skein::test
