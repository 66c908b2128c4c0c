// What a zone costs the thread that records it, in a loop that does nothing else.
#include <fmt/core.h>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

void measure_zone_cost(Session& session) {
  const Workload loop = {"empty", session.scaled(100'000'000)};
  const Workload short_loop = {"empty", session.scaled(10'000'000)};
  Session::note(
      fmt::format("{} zones on one thread; {} for the peers", loop.zones, short_loop.zones));
  const Peer lttng(session, "lttng", "LTTng-UST");
  const Peer tracy(session, "tracy", "Tracy");

  Series reads;
  Series recording;
  Series all_cpu;
  Series idle;
  Series with_lttng;
  Series with_tracy;
  const auto add_peer = [&](const Peer& peer, Series& series) {
    if (const auto cost = peer.record(short_loop)) series.add(cost->thread_ns);
  };
  session.interleave({
      [&] { reads.add(run_alone("counter", loop).thread_ns); },
      [&] {
        const Cost cost = record(loop, session.scratch("loop.skein"));
        recording.add(cost.thread_ns);
        all_cpu.add(cost.cpu_ns);
      },
      [&] { idle.add(run_alone("skein", loop).thread_ns); },
      [&] { add_peer(lttng, with_lttng); },
      [&] { add_peer(tracy, with_tracy); },
  });

  Session::show("Two bare counter reads", reads, "ns");
  Session::show("Skein", recording, "ns");
  Session::show(lttng.title(), with_lttng, "ns");
  Session::show(tracy.title(), with_tracy, "ns");
  session.judge("Skein against the bare reads", recording.median() / reads.median(), "x", 1.15);
  session.judge("  with the CPU time of its collector", all_cpu.median() / reads.median(), "x",
                1.5);
  session.judge("Skein when not recording, with the loop", idle.median(), "ns", 1);
}

const Benchmark zone_cost_benchmark("zone-cost", measure_zone_cost);

}  // namespace
}  // namespace skein::bench
