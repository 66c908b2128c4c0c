// workload-requests reads|requests|bursts COUNT: prints the nanoseconds that its loop took. Bursts
// are a thousand requests each, and the pauses between them are not counted.
#include <skein/request.hpp>

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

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
  const std::string_view what = argv[1];
  const uint64_t count = std::stoull(argv[2]);
  const uint64_t burst = what == "bursts" ? 1000 : count;
  std::chrono::duration<double, std::nano> taken{};
  for (uint64_t done = 0; done < count; done += burst) {
    if (done != 0) std::this_thread::sleep_for(std::chrono::milliseconds(4));
    uint64_t left = std::min(burst, count - done);
    const auto started = std::chrono::steady_clock::now();
    if (what == "reads") {
      for (; left > 0; --left) skein::bench::read_counter();
    }
    for (; left > 0; --left) serve_one();
    taken += std::chrono::steady_clock::now() - started;
  }
  std::printf("%.0f\n", taken.count());
}
