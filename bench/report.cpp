// What `skein report` costs beside collecting, and how that grows with events and ranks.
#include <fmt/core.h>

#include <thread>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

Usage report(const Words& traces) {
  Words command = {skein_path(), "report"};
  command.insert(command.end(), traces.begin(), traces.end());
  return run(command);
}

void measure_zones(Session& session) {
  const uint64_t zones = session.scaled(100'000'000);
  Session::note(fmt::format("{} zones of the mix", zones));
  Series collector;
  Series recording;
  Series cpu;
  Series cores;
  Series mib;
  Series tenth;
  const std::string trace = session.scratch("long.skein");
  const auto count = static_cast<double>(zones);
  session.interleave({[&] {
                        const Cost cost = record({"mix", zones}, trace);
                        collector.add(cost.cpu_ns - cost.thread_ns);
                        recording.add(cost.cpu_ns - run_alone("none", {"mix", zones / 10}).cpu_ns);
                        const Usage usage = report({trace});
                        cpu.add(usage.cpu_ns / count);
                        cores.add(usage.cpu_ns / usage.wall_ns);
                        mib.add(usage.peak_mib);
                      },
                      [&] {
                        record({"mix", zones / 10}, trace);
                        tenth.add(report({trace}).cpu_ns / (count / 10));
                      }});
  Session::show("CPU a zone: all that recording adds", recording, "ns");
  Session::show("CPU a zone: the collector", collector, "ns");
  Session::show("CPU a zone: the report", cpu, "ns");
  session.judge("The report, over the collector", cpu.median() / collector.median(), "x", 1);
  session.judge_at_least("Cores in use", cores.median(), "",
                         0.85 * std::thread::hardware_concurrency());
  session.judge("Memory", mib.median(), "MiB", 256);
  session.judge("CPU a zone, over that with a tenth of them", cpu.median() / tenth.median(), "x",
                1);
}

void measure_ranks(Session& session) {
  constexpr int ranks = 256;
  const uint64_t zones = session.scaled(200'000);
  Session::note(fmt::format("{} ranks of {} zones", ranks, zones));
  Series few;
  Series all;
  Series mib;
  session.interleave({[&] {
    Words traces;
    for (int rank = 0; rank < ranks; ++rank) {
      run({"env", fmt::format("RANK={}", rank), fmt::format("WORLD_SIZE={}", ranks), skein_path(),
           "record", "-o", session.scratch("%r.skein"), "--", workload_path("skein"), "mix",
           std::to_string(zones)});
      traces.push_back(session.scratch(fmt::format("{}.skein", rank)));
    }
    few.add(report({traces.begin(), traces.begin() + ranks / 16}).cpu_ns / 1e6 / (ranks / 16.0));
    const Usage usage = report(traces);
    all.add(usage.cpu_ns / 1e6 / ranks);
    mib.add(usage.peak_mib);
  }});
  Session::show("CPU a rank", all, "ms");
  session.judge("CPU a rank, over that with 16 ranks", all.median() / few.median(), "x", 1);
  session.judge("Memory", mib.median(), "MiB", 256);
}

const Benchmark of_zones("report", measure_zones);
const Benchmark of_ranks("ranks", measure_ranks);

}  // namespace
}  // namespace skein::bench
