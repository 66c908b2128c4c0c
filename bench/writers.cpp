// Whole runs of `skein export`, from a .skein file to a file on disk, against a peer and a limit.
#include <fmt/core.h>

#include <map>
#include <sstream>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

struct WritersFigures {
  std::map<std::string, Series> ns;  // for one event, by format or peer
  double peak_mib = 0;
};

void measure_round(const Session& session, uint64_t events, bool has_launches,
                   WritersFigures& figures) {
  const std::string trace = session.scratch("trace.skein");
  const std::string output = session.scratch("output");
  if (has_launches) {
    run({workload_path("launches"), trace, std::to_string(events)});
  } else {
    record({"mix", events}, trace);
  }
  for (const std::string format : {"chrome", "perfetto", "ctf", "rocpd"}) {
    std::filesystem::remove_all(output);
    const Usage usage = run({skein_path(), "export", trace, "-o", output, "--format", format});
    figures.ns[format].add(usage.wall_ns / static_cast<double>(events));
    figures.peak_mib = std::max(figures.peak_mib, usage.peak_mib);
  }

  double rows = 0;
  double bare_ns = 0;
  std::istringstream(run({workload_path("sqlite"), output, session.scratch("bare.db")}).out) >>
      rows >> bare_ns;
  figures.ns["sqlite"].add(bare_ns / rows * 2);  // an event is two rows
  std::filesystem::remove(session.scratch("bare.db"));

  // The tree of all events would need about 8 GiB.
  const uint64_t in_tree = std::max<uint64_t>(events / 5, 1);
  Words command = {workload_path("nlohmann"), output, std::to_string(in_tree)};
  if (has_launches) command.emplace_back("launches");
  figures.ns["nlohmann"].add(std::stod(run(command).out) / static_cast<double>(in_tree));
}

void measure_shape(Session& session, bool has_launches) {
  const uint64_t events = session.scaled(10'000'000);
  Session::note(fmt::format("{} events: {}", events,
                            has_launches ? "three calls to each kernel" : "zones of the mix"));
  WritersFigures figures;
  session.interleave({[&] { measure_round(session, events, has_launches, figures); }});

  for (const auto& [name, series] : figures.ns) Session::show(name, series, "ns");
  const auto speed = [&](const char* of, const char* over) {
    return figures.ns[over].median() / figures.ns[of].median();
  };
  session.judge_at_least("Speed of Chrome JSON over nlohmann", speed("chrome", "nlohmann"), "x",
                         25);
  session.judge_at_least("Speed of Perfetto over Chrome JSON", speed("perfetto", "chrome"), "x", 1);
  session.judge_at_least("Speed of CTF over Chrome JSON", speed("ctf", "chrome"), "x", 1);
  session.judge_at_least("Speed of rocpd over the bare loop", speed("rocpd", "sqlite"), "x", 0.7);
  session.judge("Memory of any export", figures.peak_mib, "MiB", 128);
}

void measure_writers(Session& session) {
  measure_shape(session, false);
  measure_shape(session, true);
}

const Benchmark writers_benchmark("writers", measure_writers);

}  // namespace
}  // namespace skein::bench
