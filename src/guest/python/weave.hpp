// Makes one stack of a thread's native frames and its Python frames. Both are in the order of their
// addresses on the native stack, so it needs no symbols.
#pragma once

#include <span>

#include "live/stacks.hpp"

namespace skein::python {

struct PlacedCode {
  live::CodeAddress code;
  uint64_t place;  // a native frame's stack pointer, or the place of a Python frame
};

// From the innermost.
struct Strand {
  std::span<const PlacedCode> frames;
  bool is_whole = true;
};

// `native` is without the interpreter's own frames. Calls emit(code) from the innermost.
inline void weave(Strand native, Strand python, auto&& emit) {
  std::span<const PlacedCode> rest = native.frames;
  for (const PlacedCode& line : python.frames) {
    for (; !rest.empty() && rest[0].place <= line.place; rest = rest.subspan(1)) emit(rest[0].code);
    emit(line.code);
  }
  if (!python.is_whole) return emit(live::callers_unknown);
  // So many only start the program or the thread. Without them, a stack has the same root whether
  // or not its native frames were seen to their end.
  constexpr size_t starting_frames = 4;
  if (rest.size() <= starting_frames) return;
  for (const PlacedCode& frame : rest) emit(frame.code);
  if (!native.is_whole) emit(live::callers_unknown);
}

}  // namespace skein::python
