// What a request with seven activities costs its thread, from its begin to its release.
#include <fmt/core.h>

#include "base/error.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

double loop_ns(Words command, const char* what, uint64_t count) {
  command.insert(command.end(), {workload_path("requests"), what, std::to_string(count)});
  return std::stod(run(command).out) / static_cast<double>(count);
}

// Throws unless the trace has every request that was due.
double recorded_ns(const Session& session, const char* what, uint64_t count, uint64_t rate) {
  const std::string trace = session.scratch("requests.skein");
  const double ns = loop_ns(
      {skein_path(), "record", "-o", trace, "--requests", fmt::format("rate={}", rate), "--"}, what,
      count);
  const std::string report = run({skein_path(), "report", "--strict", "--json", trace}).out;
  if (report.find(fmt::format("\"requests\": {},", count / rate)) == std::string::npos)
    throw Error("the trace lacks requests", "see its findings");
  return ns;
}

void measure_requests(Session& session) {
  const uint64_t count = session.scaled(1'000'000);
  const uint64_t many = session.scaled(100'000'000);
  Session::note(
      fmt::format("{} requests on one thread; {} where they are not sampled", count, many));
  Series reads;
  Series traced;
  Series flat_out;
  Series unsampled;
  Series idle;
  session.interleave({
      [&] { reads.add(loop_ns({}, "reads", many)); },
      [&] { traced.add(recorded_ns(session, "bursts", count, 1)); },
      [&] { flat_out.add(recorded_ns(session, "requests", count, 1)); },
      [&] { unsampled.add(recorded_ns(session, "requests", many, 1000)); },
      [&] { idle.add(loop_ns({}, "requests", many)); },
  });
  Session::show("A bare counter read", reads, "ns");
  Session::show("A traced request, at 200,000 a second", traced, "ns");
  Session::show("The same flat out, waiting for the collector", flat_out, "ns");
  Session::show("A request when not recording", idle, "ns");
  session.judge("A traced request, in bare reads", traced.median() / reads.median(), "x", 20);
  session.judge("The same flat out", flat_out.median() / reads.median(), "x", 20);
  session.judge("A request at the rate 1,000", unsampled.median(), "ns", 10);
}

const Benchmark requests_benchmark("requests", measure_requests);

}  // namespace
}  // namespace skein::bench
