// The DWARF expressions that compilers and linkers put in call frame information: those of a PLT,
// of a realigned stack and of a signal's frame.
#pragma once

#include <array>
#include <utility>

#include "unwind/cursor.hpp"

namespace skein::unwind {

// DWARF's numbers.
#if defined(__x86_64__)
constexpr uint64_t fp_register = 6;
constexpr uint64_t sp_register = 7;
constexpr uint64_t pc_register = 16;
#else
constexpr uint64_t fp_register = 29;
constexpr uint64_t sp_register = 31;
constexpr uint64_t pc_register = 32;
#endif

// A register plus an offset, or what is stored there. With the base `unsaved`, a plain number.
struct Operand {
  Base base = unsaved;
  uint64_t offset = 0;
  bool is_stored = false;
  bool is_understood = true;
};

constexpr Operand not_understood = {.is_understood = false};

inline Operand in_register(uint64_t number, uint64_t offset) {
  if (number != sp_register && number != fp_register) return not_understood;
  return {number == sp_register ? from_sp : from_fp, offset};
}

inline Operand combine(uint8_t operation, Operand left, Operand right) {
  enum : uint8_t { op_and = 0x1a, op_plus = 0x22, op_shl = 0x24, op_ge = 0x2a };
  if (!left.is_understood || !right.is_understood || left.is_stored || right.base != unsaved)
    return not_understood;
  if (operation == op_plus) return {left.base, left.offset + right.offset};
  if (left.base != unsaved) return not_understood;
  switch (operation) {
    case op_and:
      return {unsaved, left.offset & right.offset};
    case op_shl:
      return {unsaved, left.offset << right.offset % 64};
    case op_ge:
      return {unsaved, left.offset >= right.offset ? 1U : 0U};
    default:
      return not_understood;
  }
}

inline Operand evaluate(Cursor code, uint64_t pc) {
  enum : uint8_t { op_deref = 0x06, op_lit = 0x30, op_breg = 0x70, family_size = 32 };
  Operand top = not_understood;
  std::array<Operand, 8> below{};
  size_t depth = 0;
  const auto push = [&](Operand place) { below[depth++] = std::exchange(top, place); };
  while (!code.at_end() && depth < below.size()) {
    const uint8_t operation = code.byte();
    if (operation >= op_lit && operation < op_lit + family_size) {
      push({unsaved, uint64_t{operation} - op_lit});
    } else if (operation >= op_breg && operation < op_breg + family_size) {
      const uint64_t number = operation - op_breg;
      const uint64_t offset = code.sleb();
      push(number == pc_register ? Operand{unsaved, pc + offset} : in_register(number, offset));
    } else if (operation == op_deref && depth == 1 && !top.is_stored) {
      top.is_stored = true;
    } else if (depth >= 2) {
      top = combine(operation, below[--depth], top);
    } else {
      return not_understood;
    }
  }
  return depth == 1 && top.base != unsaved && !code.has_failed() ? top : not_understood;
}

}  // namespace skein::unwind
