// The walk through a thread's Python frames. The recorder walks its own thread's, and the collector
// those of another process, so `memory.get<Type>(address)` does all reading. It gives zero on
// failure.
#pragma once

#include <span>

#include "python/layout.hpp"

namespace skein::python {

struct Frame {
  uint64_t address = 0;
  uint64_t code = 0;
  uint64_t position = 0;  // the address of its instruction; in 3.10 that one's number
  // An address on the native stack, inside the call of the interpreter's loop that runs it.
  uint64_t place = 0;
};

namespace detail {

inline uint64_t word(auto& memory, uint64_t address) {
  return memory.template get<uint64_t>(address);
}
inline uint8_t byte(auto& memory, uint64_t address) {
  return memory.template get<uint8_t>(address);
}
inline int32_t integer(auto& memory, uint64_t address) {
  return memory.template get<int32_t>(address);
}

}  // namespace detail

// Calls visit(frame) from the innermost, for `most` at most. From 3.12 on a frame's place is known
// only afterwards: see_entry(place) then gives it for those that have none. Returns whether it has
// reached the outermost.
inline bool walk_frames(const Layout& layout, auto& memory, uint64_t thread, size_t most,
                        auto&& visit, auto&& see_entry) {
  using namespace detail;
  constexpr uint8_t first_native_owner = 3;
  uint64_t cframe = layout.thread.cframe != 0 ? word(memory, thread + layout.thread.cframe) : 0;
  if (layout.thread.frame == 0 && cframe == 0) return true;
  uint64_t frame = word(memory, layout.thread.frame != 0 ? thread + layout.thread.frame
                                                         : cframe + layout.thread.frame_of_cframe);
  for (; frame != 0 && most > 0; frame = word(memory, frame + layout.frame.previous), --most) {
    if (layout.minor >= 12 && byte(memory, frame + layout.frame.owner) >= first_native_owner) {
      see_entry(frame);
      continue;
    }
    const uint64_t position = frame + layout.frame.instruction;
    visit(Frame{frame, word(memory, frame + layout.frame.code) & without_tag,
                layout.minor == 10 ? static_cast<uint64_t>(integer(memory, position))
                                   : word(memory, position),
                layout.minor < 12 ? cframe : 0});
    const bool is_entry = layout.minor == 10 ||
                          (layout.minor == 11 && byte(memory, frame + layout.frame.is_entry) != 0);
    if (is_entry && cframe != 0) cframe = word(memory, cframe + layout.thread.previous_cframe);
  }
  return frame == 0;
}

struct Frames {
  std::span<Frame> all;
  bool are_whole = true;
};

// As many as there is room for, each with its place, or else with 0.
inline Frames frames_of(const Layout& layout, auto& memory, uint64_t thread,
                        std::span<Frame> room) {
  size_t count = 0;
  size_t placed = 0;
  const auto place_all = [&](uint64_t place) {
    for (; placed < count; ++placed) {
      if (room[placed].place == 0) room[placed].place = place;
    }
  };
  // It goes on past the room for a while, to find the place of the last ones.
  bool has_more = false;
  const auto keep = [&](const Frame& frame) {
    has_more |= count == room.size();
    if (!has_more) room[count++] = frame;
  };
  constexpr size_t further = 1024;
  const bool has_ended =
      walk_frames(layout, memory, thread, room.size() + further, keep, place_all);
  return {room.first(count), has_ended && !has_more};
}

}  // namespace skein::python
