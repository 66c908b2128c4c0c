// What a code object tells of its function. frames.hpp says what `Memory` is.
#pragma once

#include <algorithm>
#include <optional>

#include "live/stacks.hpp"
#include "python/frames.hpp"

namespace skein::python {

// Longer names and paths are cut.
using TextRoom = std::array<char, 1024>;

template <class Memory>
class Code {
 public:
  Code(const Layout& layout, Memory& memory, uint64_t address)
      : layout_(layout), memory_(memory), address_(address) {}

  // Another code object may come to lie at the same address, but hardly with the same parts.
  [[nodiscard]] uint64_t identity() const {
    uint64_t hash = live::stirred(address_, first_line());
    for (const uint64_t part : {layout_.code.name, layout_.code.file, layout_.code.line_table})
      hash = live::stirred(hash, word(address_ + part));
    return hash;
  }

  [[nodiscard]] uint64_t bytecode() const {
    const uint64_t field = address_ + layout_.code.bytecode;
    return layout_.minor == 10 ? word(field) + content_of_bytes : field;
  }

  // The number of the frame's instruction. None if the frame has not begun, or is one that CPython
  // keeps for itself; tracebacks leave those out too.
  [[nodiscard]] std::optional<uint64_t> instruction_of(const Frame& frame) const {
    if (layout_.minor == 10)
      return frame.position <= INT32_MAX ? std::optional(frame.position) : std::nullopt;
    const uint64_t number = (frame.position - bytecode()) / instruction_size;
    const bool has_begun =
        number < word(address_ + size_of_object) && number >= count(layout_.code.first_traceable);
    return has_begun ? std::optional(number) : std::nullopt;
  }

  [[nodiscard]] bool is_resumable() const {
    constexpr uint32_t generator_or_coroutine = 0x20 | 0x80 | 0x200;
    return (count(layout_.code.flags) & generator_or_coroutine) != 0;
  }

  [[nodiscard]] uint32_t first_line() const { return count(layout_.code.first_line); }
  // In 3.10 it lacks the classes and functions around it.
  std::string_view name(TextRoom& room) const { return text(layout_.code.name, room); }
  std::string_view file(TextRoom& room) const { return text(layout_.code.file, room); }

  // An instruction that has no line gets that of the one before.
  [[nodiscard]] uint32_t line_of(uint64_t instruction) const {
    constexpr uint64_t largest_table = uint64_t{16} << 20;
    const uint64_t table = word(address_ + layout_.code.line_table);
    uint64_t at = table + content_of_bytes;
    const uint64_t end = at + std::min(word(table + size_of_object), largest_table);
    uint32_t line = first_line();
    for (uint64_t covered = 0; covered <= instruction && at < end;) {
      const Step step = layout_.minor == 10 ? take_pair(at) : take_location(at, end);
      covered += step.instructions;
      line += step.lines;
    }
    return line;
  }

 private:
  struct Step {
    uint64_t instructions;
    uint32_t lines;  // it wraps around to go back
  };

  [[nodiscard]] uint64_t word(uint64_t address) const { return detail::word(memory_, address); }
  [[nodiscard]] uint8_t byte(uint64_t address) const { return detail::byte(memory_, address); }
  [[nodiscard]] uint32_t count(uint64_t field) const {
    return memory_.template get<uint32_t>(address_ + field);
  }

  // As in CPython's Objects/lnotab_notes.txt.
  Step take_pair(uint64_t& at) const {
    constexpr uint32_t no_line = 0x80;
    const uint64_t bytes = byte(at++);
    const uint32_t lines = byte(at++);
    return {bytes / instruction_size, lines == no_line ? 0 : (lines ^ no_line) - no_line};
  }

  // As in CPython's InternalDocs/code_objects.md. Only an entry's first byte has the top bit set.
  Step take_location(uint64_t& at, uint64_t end) const {
    const uint32_t first = byte(at++);
    const uint32_t form = first >> 3 & 15;
    Step step = {(first & 7) + 1, form == 11 || form == 12 ? form - 10 : 0};
    if (form == 13 || form == 14) {
      uint32_t number = 0;
      for (uint32_t shift = 0, piece = 64; (piece & 64) != 0 && shift < 32; shift += 6) {
        piece = byte(at++);
        number |= (piece & 63) << shift;
      }
      step.lines = number % 2 != 0 ? -(number / 2) : number / 2;
    }
    while (at < end && byte(at) < 0x80) ++at;
    return step;
  }

  // In UTF-8. The recorder may call nothing that allocates, so no library can do this.
  std::string_view text(uint64_t field, TextRoom& room) const {
    constexpr uint64_t state_of_string = 32;
    constexpr uint32_t is_compact = 0x20;
    constexpr uint32_t is_ascii = 0x40;
    const uint64_t string = word(address_ + field);
    const uint32_t state = byte(string + state_of_string);
    if ((state & is_compact) == 0) return "?";
    const uint64_t width = state >> 2 & 7;
    uint64_t at = string + ((state & is_ascii) != 0 ? layout_.ascii_text : layout_.other_text);
    size_t size = 0;
    for (uint64_t left = word(string + size_of_object); left > 0 && size + 4 <= room.size();
         --left) {
      uint32_t point = 0;
      for (uint64_t i = 0; i < std::min<uint64_t>(width, 4); ++i)
        point |= uint32_t{byte(at++)} << 8 * i;
      size += encode(point, &room[size]);
    }
    return {room.data(), size};
  }

  static size_t encode(uint32_t point, char* into) {
    // That is how Python keeps a path's bytes that are not UTF-8.
    const bool is_escaped = point >= 0xdc80 && point <= 0xdcff;
    if (point < 0x80 || is_escaped) {
      *into = static_cast<char>(point);
      return 1;
    }
    const size_t size = 2 + size_t{point >= 0x800} + size_t{point >= 0x10000};
    for (size_t i = size; i-- > 1; point >>= 6) into[i] = static_cast<char>(0x80 | (point & 63));
    *into = static_cast<char>(0xf00 >> size | point);
    return size;
  }

  const Layout& layout_;
  Memory& memory_;
  uint64_t address_;
};

// A line's number as generated code. It is the same in every process, so their stacks are shared.
constexpr uint64_t number_of_line(std::string_view function, std::string_view file, uint32_t line) {
  // The collector counts other generated code from 1.
  constexpr uint64_t far_above = uint64_t{1} << 62;
  return live::stirred(live::stirred(line, function), file) >> 2 | far_above;
}

}  // namespace skein::python
