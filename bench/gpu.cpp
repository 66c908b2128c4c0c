// What recording adds to a Vulkan, OpenCL or OpenGL program, beside the same program taking the
// same timestamps itself. CPU time is that of all processes, the collector and the driver's threads
// too.
#include <fmt/core.h>

#include <array>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

// Each round is one wait for the device. In Vulkan it is also one submit. In OpenGL a kernel
// is a pass of four draws, and an item is a pixel.
struct Shape {
  int kernels;  // in a round
  int groups;   // of 64 items, in a kernel
};

Words command(const std::string& api, const char* timing, uint64_t rounds, Shape shape) {
  return {workload_path(api), timing, std::to_string(rounds), std::to_string(shape.kernels),
          std::to_string(shape.groups)};
}

// As many as the program that times itself needs over ten seconds for, with a margin.
uint64_t rounds_for(const Session& session, const std::string& api, Shape shape) {
  run(command(api, "self", 1, shape));  // fills the driver's cache of compiled kernels
  const double start_ns = run(command(api, "self", 1, shape)).wall_ns;
  const uint64_t trial = 20'000 / (shape.kernels * shape.groups) + 200;
  const double round_ns =
      (run(command(api, "self", trial, shape)).wall_ns - start_ns) / static_cast<double>(trial);
  return session.scaled(static_cast<uint64_t>(14e9 / round_ns));
}

// Returns the microseconds of CPU that recording adds to a round of the program without timestamps.
double compare(Session& session, const std::string& api, Shape shape) {
  const uint64_t rounds = rounds_for(session, api, shape);
  Words recording = {skein_path(), "record", "-o", session.scratch("gpu.skein"),
                     "--require",  api,      "--"};
  for (std::string& word : command(api, "none", rounds, shape))
    recording.push_back(std::move(word));

  Series plain;
  Series self_timed;
  Series recorded;
  Series seconds;
  const auto measure = [&](Series& series, const Words& words) {
    const Usage usage = run(words);
    series.add(usage.cpu_ns / 1e3 / static_cast<double>(rounds));
    return usage.wall_ns / 1e9;
  };
  session.interleave(
      {[&] { measure(plain, command(api, "none", rounds, shape)); },
       [&] { seconds.add(measure(self_timed, command(api, "self", rounds, shape))); },
       [&] { measure(recorded, recording); }});

  Session::note(
      fmt::format("{} rounds of {} kernels of {} groups", rounds, shape.kernels, shape.groups));
  Session::show("A run that times itself", seconds, "s");
  Session::show("CPU a round, without timestamps", plain, "us");
  Session::show("CPU a round, timing itself", self_timed, "us");
  Session::show("CPU a round, recorded", recorded, "us");
  session.judge("Recorded / timing itself", recorded.median() / self_timed.median(), "x", 1.10);
  return recorded.median() - plain.median();
}

void measure_api(Session& session, const std::string& api) {
  if (!std::filesystem::exists(workload_path(api)))
    return Session::note("Its workload is not built");
  constexpr int many = 20;
  compare(session, api, {many, 64});
  const double with_many = compare(session, api, {many, 1});
  const double with_one = compare(session, api, {1, 1});
  const double kernel = (with_many - with_one) / (many - 1);
  Session::note(fmt::format(
      "Added to the program without timestamps: {:.1f} us a round and {:.1f} us a kernel",
      with_one - kernel, kernel));
}

const Benchmark vulkan("vulkan", [](Session& session) { measure_api(session, "vulkan"); });
const Benchmark opencl("opencl", [](Session& session) { measure_api(session, "opencl"); });
const Benchmark opengl("opengl", [](Session& session) { measure_api(session, "opengl"); });

}  // namespace
}  // namespace skein::bench
