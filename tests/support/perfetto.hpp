// Perfetto's own trace processor, as the judge of what Skein exports.
#pragma once

#include <string>
#include <vector>

#include "support/process.hpp"

namespace skein::test {

// The rows of a result, each with '|' between its cells. NULL is an empty cell.
using Rows = std::vector<std::string>;

struct PerfettoVerdict {
  // Import errors, and slices that stay open or outlast their parent, which Perfetto leaves
  // uncounted. A sound file has none.
  Rows faults;
  std::vector<Rows> answers;  // one for each query
};

// Throws if the file or a query is rejected. A query must not give a row that is a lone NULL.
PerfettoVerdict ask_perfetto(const std::string& trace_path, const Words& queries);

bool have_perfetto();

}  // namespace skein::test

#define REQUIRE_PERFETTO() \
  REQUIRE_TOOL(::skein::test::have_perfetto(), "Node.js and micromamba, to run Perfetto")
