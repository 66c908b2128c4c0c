// Reading a large trace of PyTorch's, against Python's json.load.
#include <fmt/core.h>

#include <sstream>

#include "base/error.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

// It prints the nanoseconds of the call alone, and ends without freeing the result.
constexpr const char* python_program = R"(
import json, os, sys, time
started = time.monotonic_ns()
trace = json.load(open(sys.argv[1]))
print(time.monotonic_ns() - started, flush=True)
os._exit(0)
)";

struct ReaderFigures {
  Series report;  // in MB a second
  Series conversion;
  Series python;
  double peak_mib = 0;
};

double speed_on(const std::string& path, double ns) {
  return static_cast<double>(std::filesystem::file_size(path)) * 1000 / ns;
}

void measure_round(const Session& session, uint64_t bytes, ReaderFigures& figures) {
  const std::string path = session.scratch("kineto.json");
  uint64_t zones = 0;
  uint64_t kernels = 0;
  std::istringstream(run({workload_path("kineto"), path, std::to_string(bytes)}).out) >> zones >>
      kernels;
  run({"sync", path});

  const Usage report = run({skein_path(), "report", path, "--json"});
  for (const std::string& count :
       {fmt::format(R"("zones": {},)", zones), fmt::format(R"("gpu_ops": {},)", kernels)}) {
    if (report.out.find(count) == std::string::npos)
      throw Error("the report lacks " + count, "run the tests");
  }
  figures.report.add(speed_on(path, report.wall_ns));
  const Usage conversion = run({skein_path(), "export", path, "-o", session.scratch("t.skein")});
  figures.conversion.add(speed_on(path, conversion.wall_ns));
  figures.peak_mib = std::max({figures.peak_mib, report.peak_mib, conversion.peak_mib});

  // All of it would take Python about 10 GiB.
  run({workload_path("kineto"), path, std::to_string(bytes / 5)});
  figures.python.add(speed_on(path, std::stod(run({"python3", "-c", python_program, path}).out)));
}

void measure_reader(Session& session) {
  const uint64_t bytes = session.scaled(2'000'000'000);
  Session::note(fmt::format("{} bytes of JSON shaped like PyTorch's", bytes));
  ReaderFigures figures;
  session.interleave({[&] { measure_round(session, bytes, figures); }});
  Session::show("skein report", figures.report, "MB/s");
  Session::show("skein export -o x.skein", figures.conversion, "MB/s");
  Session::show("json.load", figures.python, "MB/s");
  session.judge_at_least("Speed of report over json.load",
                         figures.report.median() / figures.python.median(), "x", 12);
  session.judge("Memory of either command", figures.peak_mib, "MiB", 256);
}

const Benchmark reader_benchmark("reader", measure_reader);

}  // namespace
}  // namespace skein::bench
