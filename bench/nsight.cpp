// Importing a large export of Nsight Systems, against SQLite's reading of its rows.
#include <fmt/core.h>

#include <sstream>

#include "base/error.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

struct NsightFigures {
  Series sqlite;  // in seconds
  Series conversion;
  Series report;
  double peak_mib = 0;
};

void measure_round(const Session& session, uint64_t events, NsightFigures& figures) {
  const std::string path = session.scratch("report.sqlite");
  uint64_t zones = 0;
  uint64_t kernels = 0;
  std::istringstream(run({workload_path("nsight"), "write", path, std::to_string(events)}).out) >>
      zones >> kernels;
  run({"sync", path});

  figures.sqlite.add(run({workload_path("nsight"), "read", path}).wall_ns / 1e9);
  const Usage conversion = run({skein_path(), "export", path, "-o", session.scratch("t.skein")});
  figures.conversion.add(conversion.wall_ns / 1e9);
  const Usage report = run({skein_path(), "report", path, "--json"});
  for (const std::string& count :
       {fmt::format(R"("zones": {},)", zones), fmt::format(R"("gpu_ops": {},)", kernels)}) {
    if (report.out.find(count) == std::string::npos)
      throw Error("the report lacks " + count, "run the tests");
  }
  figures.report.add(report.wall_ns / 1e9);
  figures.peak_mib = std::max({figures.peak_mib, report.peak_mib, conversion.peak_mib});
}

void measure_nsight(Session& session) {
  const uint64_t events = session.scaled(10'000'000);
  Session::note(fmt::format("An export of Nsight Systems with {} events", events));
  NsightFigures figures;
  session.interleave({[&] { measure_round(session, events, figures); }});
  Session::show("SQLite reads the rows", figures.sqlite, "s");
  Session::show("skein export -o x.skein", figures.conversion, "s");
  Session::show("skein report", figures.report, "s");
  session.judge("Time of the import over SQLite's",
                figures.conversion.median() / figures.sqlite.median(), "x", 2);
  session.judge("Memory of either command", figures.peak_mib, "MiB", 256);
}

const Benchmark nsight_benchmark("nsight", measure_nsight);

}  // namespace
}  // namespace skein::bench
