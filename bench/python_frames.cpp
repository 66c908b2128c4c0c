// What Python's frames cost an unmodified script, beside py-spy and memray.
#include <fmt/core.h>

#include <algorithm>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

struct PythonProfiler {
  std::string name;
  Words prefix;  // goes before the script
  Series wall_s;
  Series cpu_s;
};

void measure_python_frames(Session& session) {
  const char* peers = std::getenv("SKEIN_PYTHON_PEERS");
  if (peers == nullptr) return Session::note("py-spy and memray are not installed");
  const std::string python = std::string(peers) + "/bin/python";
  const std::string output = session.scratch("profile");
  const auto skein = [&](Words options) {
    options.insert(options.begin(), {skein_path(), "record", "-o", output});
    options.insert(options.end(), {"--", python});
    return options;
  };
  // It may find the script gone when it looks once more, and then fails though it has its samples.
  const auto py_spy = [&](const std::string& options) {
    return Words{
        "sh",  "-c",  R"("$0/bin/py-spy" record -r 251 )" + options + R"( "$@"; test -s "$2")",
        peers, "-o",  output,
        "--",  python};
  };
  std::vector<PythonProfiler> profilers = {
      {"Alone", {python}},
      {"Skein", skein({})},
      {"Skein --heap", skein({"--heap"})},
      {"memray --native", {python, "-m", "memray", "run", "-q", "--native", "-o", output}},
      {"py-spy", py_spy("")},
      {"py-spy --nonblocking", py_spy("--nonblocking")}};

  // py-spy fails on a script that ends before it has attached, so even a quick run takes a while.
  const uint64_t iterations = std::max<uint64_t>(session.scaled(40'000), 10'000);
  std::vector<std::function<void()>> steps;
  steps.reserve(profilers.size());
  for (PythonProfiler& profiler : profilers) {
    steps.emplace_back([&] {
      Words command = profiler.prefix;
      command.insert(command.end(), {SKEIN_SOURCE_DIR "/bench/workloads/python_loop.py",
                                     std::to_string(iterations)});
      const Usage usage = run(command);
      profiler.wall_s.add(usage.wall_ns / 1e9);
      profiler.cpu_s.add(usage.cpu_ns / 1e9);
    });
  }
  session.interleave(steps);
  const auto over_alone = [&](size_t which) {
    return profilers[which].wall_s.median() / profilers[0].wall_s.median();
  };
  Session::show("Alone: wall time", profilers[0].wall_s, "s");
  for (size_t i = 1; i < profilers.size(); ++i) {
    Session::note(fmt::format("{}: {:.3f} times the wall time, {:.3f} times the CPU",
                              profilers[i].name, over_alone(i),
                              profilers[i].cpu_s.median() / profilers[0].cpu_s.median()));
  }
  session.judge("Skein: wall time, over that alone", over_alone(1), "x", 1.03);
  session.judge("--heap: added time, over memray's", (over_alone(2) - 1) / (over_alone(3) - 1), "x",
                0.5);
}

const Benchmark python_frames("python-frames", measure_python_frames);

}  // namespace
}  // namespace skein::bench
