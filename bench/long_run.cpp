// What a recording adds to memory over a billion zones, and what it costs to begin and end one.
#include <fmt/core.h>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

void measure_memory(Session& session) {
  constexpr double most_mib = 64;
  const Workload loop = {"empty", session.scaled(1'000'000'000)};
  Session::note(fmt::format("{} zones, once", loop.zones));
  const double alone_mib = run_alone("skein", loop).program_mib;
  const Cost cost = record(loop, session.scratch("billion.skein"));
  session.judge("Added to the program", cost.program_mib - alone_mib, "MiB", most_mib);
  // The kernel tells only the largest peak in a tree of processes.
  session.judge("The collector, at most", cost.largest_mib, "MiB", most_mib);
}

void measure_startup(Session& session) {
  constexpr int runs_in_a_round = 10;
  Series alone;
  Series recorded;
  const std::vector<std::function<void()>> pair = {
      [&] { alone.add(run({"true"}).wall_ns / 1e6); },
      [&] {
        recorded.add(
            run({skein_path(), "record", "-o", session.scratch("true.skein"), "--", "true"})
                .wall_ns /
            1e6);
      }};
  for (int i = 0; i < runs_in_a_round; ++i) session.interleave(pair);
  Session::show("true", alone, "ms");
  Session::show("skein record -- true", recorded, "ms");
  session.judge("skein record -- true", recorded.median(), "ms", 30);
}

const Benchmark memory("billion", measure_memory);
const Benchmark startup("startup", measure_startup);

}  // namespace
}  // namespace skein::bench
