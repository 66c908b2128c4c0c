// Finds the caller while generated code builds its frame or takes it down, from its instructions.
// There the rule for the rest of the function would skip a caller, or make one up. Only for x86-64.
#pragma once

#include <optional>
#include <string_view>

#include "collector/symbols/generated/other_process.hpp"
#include "unwind/rule.hpp"

namespace skein::symbols {

#if defined(__x86_64__)
constexpr bool knows_instructions = true;
#else
constexpr bool knows_instructions = false;
#endif

// The return address is on top of the stack.
constexpr unwind::Rule frameless_rule = {
    8, 0, -1, unwind::from_sp, unwind::unsaved, unwind::from_cfa};

// For a frame of that size, which has the return address and the caller's frame pointer at its top.
unwind::Rule rule_for_frame_of(uint64_t bytes);

// For code that keeps a frame pointer.
unwind::Rule rule_around(const OtherProcess& process, uint64_t address);

// In each of these, `at` is a place in `code`, which is a copy of some instructions.

// None if it is in the body of a function.
std::optional<unwind::Rule> rule_at_edge(std::string_view code, size_t at);
// `code` begins with a function that keeps a frame pointer.
bool is_before_frame(std::string_view code, size_t at);
// `code` is all that comes before the frame of a compiled Java method is complete.
unwind::Rule rule_in_java_prologue(std::string_view code, size_t at, uint64_t frame_size);

bool ends_in_call(std::string_view code);

}  // namespace skein::symbols
