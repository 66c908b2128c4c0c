// The line of Python that the calling thread runs. PyTorch's operators run without the GIL, but a
// thread's own frames stand still while it is in one.
#pragma once

#include <cstdint>
#include <string>

namespace skein::pytorch {

// It is never freed.
struct Line {
  std::string function;
  std::string file;
  uint32_t number;
};

// Where the interpreter is. Blank on a thread that runs no Python.
struct Position {
  uintptr_t frame = 0;
  uintptr_t instruction = 0;

  bool operator==(const Position&) const = default;
};

// Call it before the others, which find nothing if it returns false.
bool find_lines_outside(const char* pytorch_folder);

Position current_position();
// The innermost line that is not PyTorch's own, or null.
const Line* own_line();

}  // namespace skein::pytorch
