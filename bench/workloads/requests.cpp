// workload-requests reads|requests COUNT: prints the nanoseconds that its loop took.
#include <skein/request.hpp>

#include <chrono>
#include <cstdio>
#include <string>

#include "counter.hpp"

namespace {

void serve_one() {
  const skein::RequestTrace trace = skein::RequestTrace::begin("resnet50");
  SKEIN_ACTIVITY(trace, SKEIN_REQUEST_START);
  SKEIN_ACTIVITY(trace, SKEIN_QUEUE_START);
  SKEIN_ACTIVITY(trace, SKEIN_COMPUTE_START);
  SKEIN_ACTIVITY(trace, SKEIN_COMPUTE_INPUT_END);
  SKEIN_ACTIVITY(trace, SKEIN_COMPUTE_OUTPUT_START);
  SKEIN_ACTIVITY(trace, SKEIN_COMPUTE_END);
  SKEIN_ACTIVITY(trace, SKEIN_REQUEST_END);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const bool only_reads = std::string_view(argv[1]) == "reads";
  uint64_t left = std::stoull(argv[2]);
  const auto started = std::chrono::steady_clock::now();
  for (; only_reads && left > 0; --left) skein::bench::read_counter();
  for (; left > 0; --left) serve_one();
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - started;
  std::printf("%.0f\n", taken.count());
}
