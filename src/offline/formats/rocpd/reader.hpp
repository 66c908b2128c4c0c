// Reads rocpd 3.x, by the names of its tables and columns.
#pragma once

#include "formats/rocpd/sqlite.hpp"
#include "model/findings.hpp"

namespace skein::rocpd {

// Whether it has this schema, in any version, and not the older one of .rpd files.
bool is_rocpd(const Opened& file);

// No process has its environment. Throws an Error for a newer schema.
void read_rows(const Opened& file, Rows& rows, Findings& findings,
               const std::function<void(double done)>& progress);

}  // namespace skein::rocpd
