// The notes about sampling that any recording may have, depending on the machine's settings and its
// load. Tests of other things pass over them. Those in tests/waits/ read them from a report's JSON.
#pragma once

#include <vector>

#include "model/events.hpp"

namespace skein::test {

inline void drop_machine_notes(std::vector<Finding>& findings) {
  std::erase_if(findings, [](const Finding& finding) {
    return finding.kind == "no_cpu_stacks" || finding.kind == "no_wait_stacks" ||
           finding.kind == "samples_thinned" || finding.kind == "short_threads";
  });
}

}  // namespace skein::test
