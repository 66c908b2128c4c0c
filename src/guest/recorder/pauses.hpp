// A process's own stop, between a vendor's calls such as cudaProfilerStop and cudaProfilerStart.
#pragma once

#include <cstdint>

namespace skein::recorder {

bool was_stopped_at(int64_t time_ns);

}  // namespace skein::recorder
