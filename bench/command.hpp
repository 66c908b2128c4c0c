// Runs a command and accounts for all that it used.
#pragma once

#include <string>
#include <vector>

namespace skein::bench {

using Words = std::vector<std::string>;

struct Usage {
  int status = 0;  // the exit status, or 128 and the signal
  std::string out;
  std::string err;
  double wall_ns = 0;
  double cpu_ns = 0;    // of the command and all its descendants, daemons included
  double peak_mib = 0;  // resident, of the largest of those processes
};

// Returns when the command and all its descendants have ended.
Usage try_run(const Words& command);
// The same, but throws unless the command succeeds.
Usage run(const Words& command);

}  // namespace skein::bench
