// A wait as a slice, for formats that know only those. It is named for its reason, has the category
// `wait_category`, and keeps its other members among its arguments.
#pragma once

#include <string>
#include <vector>

#include "formats/intake.hpp"
#include "model/samples.hpp"

namespace skein {

// The argument that shows the stack to people. Readers have the format's own table of stacks.
constexpr std::string_view stack_argument = "stack";

// `row_tid` is that of the thread's own row.
std::vector<Arg> args_of_wait(const CpuWait& wait, uint32_t row_tid);
// The functions from the innermost, as many as fit in about 1,000 bytes.
std::string stack_in_a_line(const CallStacks& code, StackId stack);

// The reverse, but for the process, the thread's name and the stack.
CpuWait wait_of_slice(const Slice& slice);

}  // namespace skein
