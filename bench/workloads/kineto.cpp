// workload-kineto FILE BYTES [RANK]: writes JSON shaped like a trace of PyTorch's profiler: its
// layout, its arguments, and its order, in which all operators come before all calls and kernels.
// It prints how many zones and kernels there are.
#include <fmt/os.h>

#include <cstdlib>
#include <string>

namespace {

constexpr uint64_t bytes_a_step = 2'330;
constexpr uint64_t first_time_ns = 1'419'247'332'972'313;

std::string time_of(uint64_t ns) {
  return fmt::format("{}.{:03}", ns / 1000, ns % 1000);
}

uint64_t start_of(uint64_t step) {
  return first_time_ns + step * 61'237;
}

void write_operators(fmt::ostream& out, uint64_t step) {
  for (uint64_t depth = 0; depth < 3; ++depth) {
    out.print(R"(  {{
    "ph": "X", "cat": "cpu_op", "name": "aten::operator_{}", "pid": 19392, "tid": 19392,
    "ts": {}, "dur": {},
    "args": {{
      "External id": {},"Record function id": 0, "Concrete Inputs": ["", "0", "1"], "Input type": ["c10::BFloat16", "Scalar", "Scalar"], "Input Strides": [[{}, 1], [], []], "Input Dims": [[8, {}], [], []], "Ev Idx": {}
    }}
  }},
)",
              (step + depth) % 150, time_of(start_of(step) + 2'011 * depth),
              time_of(50'000 - 5'003 * depth + step % 997), 3 * step + depth, 512 + step % 7,
              512 + step % 7, 3 * step + depth);
  }
}

void write_launch(fmt::ostream& out, uint64_t step) {
  const std::string call = time_of(start_of(step) + 10'000);
  const std::string kernel = time_of(start_of(step) + 30'000 + step % 1009);
  out.print(R"json(  {{
    "ph": "X", "cat": "kernel", "name": "void at::native::vectorized_elementwise_kernel<{0}, at::native::CUDAFunctor_add<c10::BFloat16>, at::detail::Array<char*, 3> >(int, at::native::CUDAFunctor_add<c10::BFloat16>, at::detail::Array<char*, 3>)", "pid": 0, "tid": 7,
    "ts": {1}, "dur": {2},
    "args": {{
      "External id": {3},
      "queued": 0, "device": 0, "context": 1,
      "stream": 7, "correlation": {4},
      "registers per thread": 32,
      "shared memory": 0,
      "blocks per SM": 4.272727,
      "warps per SM": 17.09091,
      "grid": [564, 1, 1],
      "block": [128, 1, 1],
      "est. achieved occupancy %": 27
    }}
  }},
  {{
    "ph": "f", "id": {4}, "pid": 0, "tid": 7, "ts": {1},
    "cat": "ac2g", "name": "ac2g", "bp": "e"
  }},
  {{
    "ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 19392, "tid": 19392,
    "ts": {5}, "dur": 7.6,
    "args": {{
      "External id": {3},
      "cbid": 211, "correlation": {4}
    }}
  }},
  {{
    "ph": "s", "id": {4}, "pid": 19392, "tid": 19392, "ts": {5},
    "cat": "ac2g", "name": "ac2g"
  }},
)json",
            step % 60, kernel, time_of(3'136 + step % 20'011), 3 * step + 2, step + 1, call);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: workload-kineto FILE BYTES [RANK]");
  const uint64_t rank = argc > 3 ? std::strtoull(argv[3], nullptr, 10) : 0;
  const uint64_t steps = std::strtoull(argv[2], nullptr, 10) / bytes_a_step + 1;
  fmt::ostream out = fmt::output_file(argv[1], fmt::buffer_size = 1 << 20);
  out.print("{{\n  \"schemaVersion\": 1,\n");
  if (argc > 3) out.print("  \"distributedInfo\": {{\"rank\": {}}},\n", rank);
  out.print("  \"traceEvents\": [\n");
  for (uint64_t step = 0; step < steps; ++step) write_operators(out, step);
  for (uint64_t step = 0; step < steps; ++step) write_launch(out, step);
  out.print(
      R"(  {{"name": "process_name", "ph": "M", "pid": 19392, "tid": 0, "args": {{"name": "python3"}}}}
  ],
  "baseTimeNanoseconds": {}
}})",
      1'751'410'836'000'000'000 + 7 * rank);
  out.close();
  fmt::print("{} {}\n", 4 * steps, steps);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
