// How many zones a second the collector can take, as more threads record them.
#include <fmt/core.h>

#include <sstream>
#include <thread>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

struct Case {
  int threads;
  unsigned cores;
  Series cpu_ns;
  Series millions_a_second;
};

void replay(const Session& session, uint64_t zones, Case& each) {
  const std::string trace = session.scratch("t.skein");
  const Usage usage =
      run({skein_path(), "record", "--no-sample", "--buffer-size", "256M", "-o", trace, "--",
           workload_path("replay"), trace, std::to_string(each.threads), std::to_string(zones),
           std::to_string(each.cores)});
  double wall_ns = 0;
  double cpu_ns = 0;
  if (!(std::istringstream(usage.out) >> wall_ns >> cpu_ns))
    throw std::runtime_error("the replay did not store every zone");
  each.cpu_ns.add(cpu_ns / static_cast<double>(zones));
  each.millions_a_second.add(1e3 * static_cast<double>(zones) / wall_ns);
}

void measure_collector(Session& session) {
  const uint64_t zones = session.scaled(100'000) * 128;
  const unsigned cores = std::min(std::thread::hardware_concurrency(), 16U);
  Session::note(fmt::format("{} zones of the mix, replayed from full buffers", zones));
  std::vector<Case> cases = {{1, 1}, {16, 1}, {128, 1}, {16, cores}, {128, cores}};
  std::vector<std::function<void()>> steps;
  steps.reserve(cases.size());
  for (Case& each : cases) steps.emplace_back([&] { replay(session, zones, each); });
  session.interleave(steps);
  for (const Case& each : cases) {
    Session::show(fmt::format("{} threads on {} cores: CPU for a zone", each.threads, each.cores),
                  each.cpu_ns, "ns");
    Session::show("  zones a second", each.millions_a_second, "M");
  }
  session.judge("CPU for a zone with 128 threads, over that with one",
                cases.back().cpu_ns.median() / cases.front().cpu_ns.median(), "x", 1.5);
}

const Benchmark collector_benchmark("collector", measure_collector);

}  // namespace
}  // namespace skein::bench
