// What a zone costs in Python, beside a call of an empty function in the same process.
#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "base/error.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

struct Steps {
  Series call;
  Series zone;
  Series with_argument;
  Series decorated;

  void run_under(Words command, uint64_t count) {
    constexpr const char* packages = "PYTHONPATH=" SKEIN_BUILD_DIR "/lib/python3/dist-packages";
    constexpr const char* script = SKEIN_SOURCE_DIR "/bench/workloads/python_zones.py";
    const char* python = std::getenv("SKEIN_BENCH_PYTHON");
    command.insert(command.end(), {"env", packages, python != nullptr ? python : "python3", script,
                                   std::to_string(count)});
    std::istringstream figures(run(command).out);
    for (Series* series : {&call, &zone, &with_argument, &decorated}) {
      double ns = 0;
      figures >> ns;
      series->add(ns);
    }
  }

  void show(std::string_view when) const {
    Session::show(fmt::format("An empty call, {}", when), call, "ns");
    Session::show(fmt::format("A zone, {}", when), zone, "ns");
    Session::show(fmt::format("A zone with an argument, {}", when), with_argument, "ns");
    Session::show(fmt::format("A decorated empty call, {}", when), decorated, "ns");
  }
};

// Throws unless the trace has every zone.
void record_steps(const Session& session, Steps& steps, uint64_t count) {
  const std::string trace = session.scratch("python.skein");
  steps.run_under({skein_path(), "record", "-o", trace, "--"}, count);
  const std::string query = "select count(*) as n from zones where category = ''";
  if (run({skein_path(), "sql", "--strict", "--csv", "-q", query, trace}).out !=
      fmt::format("n\n{}\n", 3 * count))
    throw Error("the trace lacks zones", "see its findings");
}

void measure_python_zone(Session& session) {
  const uint64_t count = session.scaled(1'000'000);
  Session::note(fmt::format("{} of each kind on one thread, less the loop's own time", count));
  Steps recorded;
  Steps alone;
  session.interleave({
      [&] { record_steps(session, recorded, count); },
      [&] { alone.run_under({}, count); },
  });
  recorded.show("recorded");
  alone.show("not recorded");
  // Three calls are the target on a machine that is too slow for 200 ns.
  session.judge("A recorded zone", recorded.zone.median(), "ns",
                std::max(200.0, std::floor(3 * recorded.call.median())));
}

const Benchmark python_zone_benchmark("python-zone", measure_python_zone);

}  // namespace
}  // namespace skein::bench
