// What recording adds to a call of MPI, on its thread.
#include <fmt/core.h>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

// MPI opens ports, so it gets a network of its own.
double call_ns(const Words& recorder, const char* what, uint64_t count) {
  Words command = {"unshare",
                   "--user",
                   "--map-root-user",
                   "--net",
                   "sh",
                   "-c",
                   R"(ip link set lo up && exec "$@")",
                   "sh",
                   "mpirun.openmpi",
                   "--allow-run-as-root",
                   "--bind-to",
                   "none",
                   "--mca",
                   "btl",
                   "self",
                   "--mca",
                   "pml",
                   "ob1",
                   "-n",
                   "1"};
  command.insert(command.end(), recorder.begin(), recorder.end());
  command.insert(command.end(), {workload_path("mpi"), what, std::to_string(count)});
  return std::stod(run(command).out) / static_cast<double>(count);
}

void measure_mpi(Session& session) {
  if (!std::filesystem::exists(workload_path("mpi"))) return Session::note("MPI is not installed");
  const uint64_t count = std::max<uint64_t>(session.scaled(1000), 1) * 1000;
  const Words recorder = {skein_path(), "record", "-o", session.scratch("mpi.skein"),
                          "--require",  "mpi",    "--"};
  for (const auto& kind :
       {std::pair("allreduce", "MPI_Allreduce"), std::pair("blocking", "MPI_Send and MPI_Recv"),
        std::pair("halo", "MPI_Irecv, MPI_Isend and two of MPI_Wait")}) {
    Series alone;
    Series recorded;
    session.interleave({[&] { alone.add(call_ns({}, kind.first, count)); },
                        [&] { recorded.add(call_ns(recorder, kind.first, count)); }});
    Session::note(fmt::format("{} calls of {}", count, kind.second));
    Session::show("A call alone", alone, "ns");
    Session::show("Recorded", recorded, "ns");
    session.judge("Added", recorded.median() - alone.median(), "ns", 150);
  }
}

const Benchmark mpi_benchmark("mpi", measure_mpi);

}  // namespace
}  // namespace skein::bench
