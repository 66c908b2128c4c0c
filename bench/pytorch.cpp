// What a default recording costs PyTorch's training loops, beside torch.profiler with shapes and
// memory.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include "base/error.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

// For each turn. Times are microseconds a step.
struct Model {
  const char* name;
  bool has_target;
  Series alone;
  Series recorded;
  Series profiled;
  Series profiled_and_written;
  Series slowdown;
  Series share_of_peers;

  // Returns the bytes that torch.profiler wrote.
  double read_turn(std::istream& output) {
    std::array<double, 4> ns{};
    double bytes = 0;
    output >> ns[0] >> ns[1] >> ns[2] >> ns[3] >> bytes;
    if (!output) throw Error("a training run ended early", "run bench/workloads/training.py");
    alone.add(ns[0] / 1000);
    recorded.add(ns[1] / 1000);
    profiled.add(ns[2] / 1000);
    profiled_and_written.add(ns[3] / 1000);
    slowdown.add(ns[1] / ns[0]);
    share_of_peers.add((ns[1] - ns[0]) / (ns[3] - ns[0]));
    return bytes;
  }

  void judge(Session& session) const {
    Session::note(name);
    Session::show("Alone", alone, "us");
    Session::show("Skein", recorded, "us");
    Session::show("torch.profiler, in the loop", profiled, "us");
    Session::show("torch.profiler, with its stop and writing", profiled_and_written, "us");
    if (has_target) {
      session.judge("Skein, over alone", slowdown.median(), "x", 1.05);
    } else {
      Session::show("Skein, over alone", slowdown, "x");
    }
    session.judge("Added, over torch.profiler's", share_of_peers.median(), "x", 0.333);
  }
};

// The models are in the order of training.py.
void measure_on(Session& session, const char* device, const std::string& python,
                std::array<Model, 3> models) {
  const uint64_t turns = std::max<uint64_t>(session.scaled(40), 1);
  const std::string trace = session.scratch("pytorch.skein");
  const std::string driver = SKEIN_SOURCE_DIR "/bench/peers/take_turns.py";
  std::istringstream output(
      run({python, driver, device, std::to_string(turns), session.scratch("profile.json"),
           skein_path(), "record", "--force", "-o", trace, "--require", "pytorch", "--"})
          .out);
  double peers_bytes = 0;
  for (Model& model : models) {
    for (uint64_t turn = 0; turn < turns; ++turn) peers_bytes += model.read_turn(output);
    model.judge(session);
  }
  Session::note("All three; Skein's trace also has the samples of Python's start");
  session.judge("Bytes, over torch.profiler's",
                static_cast<double>(std::filesystem::file_size(trace)) / peers_bytes, "x", 0.05);
}

void measure_on_cpu(Session& session) {
  const char* prefix = std::getenv("SKEIN_VENDOR_FILES");
  if (prefix == nullptr) return Session::note("PyTorch is not installed");
  measure_on(session, "cpu", std::string(prefix) + "/bin/python",
             {{{"Two convolutions on 64 images of 28 by 28", true},
               {"A perceptron of 784, 512, 512 and 10", true},
               {"A perceptron of 16, 8, 8 and 10: operators with no work", false}}});
}

void measure_on_gpu(Session& session) {
  if (try_run({"env", "python3", "-c", "import torch; torch.ones(1).cuda()"}).status != 0)
    return Session::note("python3 has no PyTorch with a GPU");
  measure_on(session, "cuda", "python3",
             {{{"A transformer on 32 sequences of 512, which keeps the GPU busy", true},
               {"The same on one sequence of 64, which is launch-bound", false},
               {"A perceptron of 16, 8, 8 and 10, whose loss is read at each step", false}}});
}

const Benchmark pytorch("pytorch", measure_on_cpu);
const Benchmark pytorch_cuda("pytorch-cuda", measure_on_gpu);

}  // namespace
}  // namespace skein::bench
