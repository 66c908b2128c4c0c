// Words by which a format tells more of memory than its allocator's calls do.
#pragma once

#include <string_view>

namespace skein {

// An allocation with this argument stands for a block that was already there when the trace began.
constexpr std::string_view older_argument = "before the trace";

// The name of the mark of an allocation that failed. Its arguments are the `pool`, the `bytes` that
// were asked for, the bytes that the pool had `reserved`, and those that were `free` outside it.
constexpr std::string_view out_of_memory_mark = "out of memory";

}  // namespace skein
