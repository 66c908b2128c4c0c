// Peak resident memory on a long trace, which must not depend on its length.
#include <fmt/core.h>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

constexpr double budget_mib = 128;

struct Reading {
  Series mib;
  Series seconds;

  void add(const Usage& usage) {
    mib.add(usage.peak_mib);
    seconds.add(usage.wall_ns / 1e9);
  }
};

void measure_peaks(Session& session) {
  const Workload mix = {"mix", session.scaled(100'000'000)};
  Session::note(fmt::format("{} zones of the mix", mix.zones));

  Series recording;
  Reading report;
  Reading chrome;
  session.interleave({[&] {
    const std::string trace = session.scratch("long.skein");
    const Cost cost = record(mix, trace);
    // The kernel tells only the largest peak in a tree of processes, which bounds the collector's.
    recording.add(cost.program_mib + cost.largest_mib);
    report.add(run({skein_path(), "report", trace}));
    chrome.add(run({skein_path(), "export", trace, "-o", "/dev/null", "--format", "chrome"}));
  }});

  Session::show("Time of report", report.seconds, "s");
  Session::show("Time of export as Chrome JSON", chrome.seconds, "s");
  session.judge("record: program and collector, at most", recording.median(), "MiB", budget_mib);
  session.judge("report", report.mib.median(), "MiB", budget_mib);
  session.judge("export as Chrome JSON", chrome.mib.median(), "MiB", budget_mib);
}

const Benchmark memory_benchmark("memory", measure_peaks);

}  // namespace
}  // namespace skein::bench
