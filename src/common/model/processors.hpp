// How many processors a program had, which decides what more or fewer threads would gain.
#pragma once

#include <string_view>

namespace skein {

// Of a process: the number that its first thread was allowed to run on when it was first seen.
constexpr std::string_view processors_property = "processors";

}  // namespace skein
