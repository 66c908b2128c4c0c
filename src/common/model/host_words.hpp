// Words that the collector stores about a program, and that the budget reads.
#pragma once

#include <string_view>

namespace skein {

// Of a process: the number that its first thread was allowed to run on when it was first seen.
constexpr std::string_view processors_property = "processors";

// The object of a wait for a condition that has no name, if a timeout would end it.
constexpr std::string_view timed_object = "with a timeout";

}  // namespace skein
