// What tracing a realistic program costs the whole machine, and the disk.
#include <fmt/core.h>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

struct Added {
  Series cpu_ns;
  Series bytes;
};

void measure_mix(Session& session) {
  const Workload mix = {"mix", session.scaled(10'000'000)};
  Session::note(fmt::format("{} zones; CPU of all processes, and bytes, for one zone", mix.zones));
  const Peer lttng(session, "lttng", "LTTng-UST");
  const Peer tracy(session, "tracy", "Tracy");

  Series untraced;
  double untraced_ns = 0;  // in this round
  Added by_skein;
  Added by_lttng;
  Added by_tracy;
  const auto add = [&](Added& added, const std::optional<Cost>& cost) {
    if (!cost) return;
    added.cpu_ns.add(cost->cpu_ns - untraced_ns);
    if (cost->bytes > 0) added.bytes.add(cost->bytes);
  };
  session.interleave({
      [&] { untraced.add(untraced_ns = run_alone("none", mix).cpu_ns); },
      [&] { add(by_skein, record(mix, session.scratch("mix.skein"))); },
      [&] { add(by_lttng, lttng.record(mix)); },
      [&] { add(by_tracy, tracy.record(mix)); },
  });

  Session::show("Untraced", untraced, "ns");
  Session::show("Added by Skein", by_skein.cpu_ns, "ns");
  Session::show("Added by " + lttng.title(), by_lttng.cpu_ns, "ns");
  Session::show("Added by " + tracy.title(), by_tracy.cpu_ns, "ns");
  Session::show("Trace of " + lttng.title(), by_lttng.bytes, "bytes");
  Session::show("Trace of " + tracy.title(), by_tracy.bytes, "bytes");
  session.judge("Trace of Skein", by_skein.bytes.median(), "bytes", 2.5);
  if (!by_lttng.cpu_ns.empty()) {
    session.judge("Skein's added CPU against LTTng's",
                  by_skein.cpu_ns.median() / by_lttng.cpu_ns.median(), "x", 0.13);
  }
}

const Benchmark mix_benchmark("mix", measure_mix);

}  // namespace
}  // namespace skein::bench
