// The place in a call stack that the user would want to look at.
#pragma once

#include <span>

#include "model/call_stacks.hpp"

namespace skein::questions {

// Any of the three may be unknown.
struct CodeLine {
  std::string function;
  std::string file;
  uint32_t line = 0;
};

// The innermost frame that is not the system's or a language's own library. One with a line is
// preferred, and the program's own Python to that of an installed package. Null if the stack is
// none.
const Frame* own_frame_of(const CallStacks& code, StackId stack);

// The same among some frames, from the innermost. There must be one.
const Frame* own_frame_among(const CallStacks& code, std::span<const Frame* const> frames);

// The same, but null unless it is a line of the program's own code or of Python.
const Frame* own_line_of(const CallStacks& code, StackId stack);

// Whether it is of the kernel, or of a native language's own library.
bool is_of_system(const CallStacks& code, const Frame& frame);
// Whether it is neither that nor of any installed library or package.
bool is_programs_own(const CallStacks& code, const Frame& frame);
// Otherwise all that it has is an offset in its file.
bool has_name(const Frame& frame);

// Without its parameters, which would push all else out of sight.
std::string brief_function(std::string_view function);
// Such as "flush (log.cpp:12)".
std::string place_text(std::string_view function, std::string_view file, uint32_t line);
inline std::string place_text(const CodeLine& place) {
  return place_text(brief_function(place.function), place.file, place.line);
}

}  // namespace skein::questions
