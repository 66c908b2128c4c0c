// What --heap and --sample cost a program that knows nothing of Skein.
#include <fmt/core.h>

#include "base/error.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

// For one malloc and one free.
struct Costs {
  Series thread_ns;  // wall time, so waits are included
  Series cpu_ns;     // of all processes

  void measure(Words tool, const std::string& workload, uint64_t count) {
    tool.insert(tool.end(), {workload_path(workload), std::to_string(count)});
    const Usage usage = run(tool);
    thread_ns.add(std::stod(usage.out.substr(usage.out.find("took ") + 5)) /
                  static_cast<double>(count));
    cpu_ns.add(usage.cpu_ns / static_cast<double>(count));
  }
};

Words recording(const Session& session, const char* option) {
  return {skein_path(), "record", "-o", session.scratch("heap.skein"), option, "--"};
}

// Throws if anything was lost.
void check(const Session& session, const char* total, uint64_t at_least) {
  const std::string report =
      run({skein_path(), "report", "--strict", "--json", session.scratch("heap.skein")}).out;
  const std::string key = fmt::format("\"{}\": ", total);
  if (std::stoull(report.substr(report.find(key) + key.size())) < at_least)
    throw Error("the trace lacks events", "see its findings");
}

void compare(Session& session, const std::string& workload, double thread_target,
             double cpu_target) {
  const uint64_t count = session.scaled(5'000'000);
  const bool has_peer = try_run({"sh", "-c", "command -v heaptrack"}).status == 0;
  Costs alone;
  Costs exact;
  Costs sampled;
  Costs peer;
  session.interleave({
      [&] { alone.measure({}, workload, count); },
      [&] {
        exact.measure(recording(session, "--heap"), workload, count);
        check(session, "allocator_calls", count);
      },
      [&] { sampled.measure(recording(session, "--heap-sample=512K"), workload, count); },
      [&] {
        if (has_peer)
          peer.measure({"env", "QT_QPA_PLATFORM=none", "heaptrack", "-o", session.scratch("peer")},
                       workload, count);
      },
  });
  for (const auto& [name, costs] : {std::pair("Alone", &alone),
                                    {"Skein", &exact},
                                    {"Skein, sampled", &sampled},
                                    {"heaptrack", &peer}}) {
    Session::show(fmt::format("{}: the thread", name), costs->thread_ns, "ns");
    Session::show(fmt::format("{}: all CPU", name), costs->cpu_ns, "ns");
  }
  if (!has_peer) return Session::note("heaptrack is not installed");
  const auto added = [&](const Costs& costs) {
    return costs.thread_ns.median() - alone.thread_ns.median();
  };
  session.judge("All CPU, over heaptrack's", exact.cpu_ns.median() / peer.cpu_ns.median(), "x",
                cpu_target);
  session.judge("Added to the thread, over heaptrack's", added(exact) / added(peer), "x",
                thread_target);
}

void measure_heap(Session& session) {
  Session::note("A malloc and a free, without frame pointers");
  compare(session, "heap", 0.8, 0.25);
  Session::note("With frame pointers");
  compare(session, "heap-frame-pointers", 0.35, 0.333);
}

const Benchmark heap("heap", measure_heap);

}  // namespace
}  // namespace skein::bench
