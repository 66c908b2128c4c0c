// Picks from a report's figures the few that explain the most time. docs/analysing/diagnosis.md has
// the rules.
#pragma once

#include "analysis/shares.hpp"

namespace skein::analysis {

struct Report;

enum class CauseKind : uint8_t {
  start_up,
  allocator,
  host_stall,
  launch_bound,
  synchronisation,
  queued,
  copy_bound,
  communication,
  elementwise,
  host_only,
  straggler,
  lock,
  slow_steps,
  unexplained,
  slow_requests,
};

std::string_view name_of(CauseKind kind);

struct Cause {
  struct Part {
    std::string name;  // empty if there is none
    double share = 0;  // of the cause
  };

  CauseKind kind;
  Nanos time = 0;    // for one device, thread, rank or request, on average
  double share = 0;  // of what its sentence names
  uint64_t count = 0;
  Nanos at = 0;       // its longest instance
  Nanos length = 0;   // of that
  Part subject;       // its largest part
  Part second;        // the next, where that tells something
  std::string model;  // of slow requests
};

// The largest first; at most four. `within` names the zones that the trace was cut to.
std::vector<Cause> diagnose(const Report& report, const std::optional<std::string>& within);

}  // namespace skein::analysis
