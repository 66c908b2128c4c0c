// Runs the programs of workloads/ alone, under Skein and under its peers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "command.hpp"
#include "harness.hpp"

namespace skein::bench {

struct Workload {
  std::string shape;  // "empty" or "mix"
  uint64_t zones = 0;
};

// The first three are for one zone.
struct Cost {
  double thread_ns = 0;  // wall time of the traced loop, so waits are included
  double cpu_ns = 0;     // of all processes together
  double bytes = 0;      // of the trace
  double program_mib = 0;
  double largest_mib = 0;  // among all processes
};

std::string skein_path();
// Of workloads/NAME.cpp.
std::string workload_path(const std::string& name);

// The program for a tracer ("none", "counter", "skein"), with nothing recording it.
Cost run_alone(const std::string& tracer, const Workload& workload);

// Throws unless the report of the trace counts every zone.
Cost record(const Workload& workload, const std::string& trace);

// Another tracer, run through its script in peers/.
class Peer {
 public:
  // Tries it with no zones, and prints a note if it cannot run.
  Peer(const Session& session, std::string name, std::string title);

  // Empty if the peer cannot run. What its daemons and tools use to start and stop is left out.
  [[nodiscard]] std::optional<Cost> record(const Workload& workload) const;
  [[nodiscard]] const std::string& title() const { return title_; }

 private:
  [[nodiscard]] Words command(const Workload& workload) const;

  std::string name_;
  std::string title_;
  std::string folder_;
  std::optional<double> idle_cpu_ns_;
};

}  // namespace skein::bench
