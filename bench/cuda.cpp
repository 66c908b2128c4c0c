// What a default recording adds to CUDA's launches and waits. It needs nvcc and a GPU.
#include <sstream>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

struct Launches {
  void measure(const Words& command) {
    std::istringstream output(run(command).out);
    for (Series* series : {&plain, &awaited}) {
      double micros = 0;
      output >> micros;
      series->add(micros);
    }
  }

  Series plain;
  Series awaited;
};

void measure_cuda(Session& session) {
  const std::string program = workload_path("cuda");
  const char* source = SKEIN_SOURCE_DIR "/bench/workloads/cuda.cu";
  const char* build = R"(nvidia-smi -L && nvcc -O2 -g -arch=native -o "$0" "$1")";
  if (try_run({"sh", "-c", build, program, source}).status != 0)
    return Session::note("It needs nvcc and an NVIDIA GPU");
  Launches alone;
  Launches recorded;
  session.interleave({[&] { alone.measure({program}); },
                      [&] {
                        recorded.measure({skein_path(), "record", "-o",
                                          session.scratch("cuda.skein"), "--require", "cuda", "--",
                                          program});
                      }});
  Session::show("A launch, alone", alone.plain, "us");
  Session::show("  recorded", recorded.plain, "us");
  Session::show("A launch and its wait, alone", alone.awaited, "us");
  Session::show("  recorded", recorded.awaited, "us");
}

const Benchmark cuda_benchmark("cuda", measure_cuda);

}  // namespace
}  // namespace skein::bench
