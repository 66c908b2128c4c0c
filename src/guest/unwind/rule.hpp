// How to get from one frame to its caller's. A rule is one word, so that a cache needs no lock.
#pragma once

#include <cstdint>

namespace skein::unwind {

// All that compilers use to find a caller.
struct Registers {
  uint64_t pc = 0;
  uint64_t sp = 0;
  uint64_t fp = 0;
  uint64_t link = 0;  // aarch64 only
};

// What an offset counts from. The CFA, DWARF's canonical frame address, is the caller's `sp`.
enum Base : uint8_t { unsaved, from_cfa, from_sp, from_fp };

struct Rule {
  int64_t cfa_offset : 24 = 0;   // in bytes
  int64_t fp_slot : 16 = 0;      // in words
  int64_t return_slot : 16 = 0;  // in words
  uint64_t cfa_base : 2 = 0;     // `unsaved` if there is no caller, or no way to find it
  uint64_t fp_base : 2 = 0;
  uint64_t return_base : 2 = 0;
  uint64_t cfa_is_stored : 1 = 0;  // at that address
  uint64_t is_special : 1 = 0;

  // Its caller was interrupted, and so is at an instruction, not after a call.
  [[nodiscard]] constexpr bool is_signal() const { return is_special != 0 && cfa_base != unsaved; }
  [[nodiscard]] constexpr bool is_outermost() const {
    return is_special != 0 && cfa_base == unsaved;
  }
};
static_assert(sizeof(Rule) == sizeof(uint64_t));

constexpr Rule frame_pointer_rule = {16, -2, -1, from_fp, from_cfa, from_cfa};
constexpr Rule outermost_rule = {.is_special = 1};

// A caller that is further away than this is taken for garbage.
constexpr uint64_t max_frame_size = uint64_t{8} << 20;

// aarch64 may sign a return address in the bits above the address.
constexpr uint64_t without_signature(uint64_t address) {
#if defined(__aarch64__)
  return address & ((uint64_t{1} << 48) - 1);
#else
  return address;
#endif
}

// Moves to the caller, or returns false. read(address, word) tells whether it could.
[[gnu::always_inline]] inline bool step(Rule rule, Registers& at, auto&& read) {
  if (rule.cfa_base == unsaved) return false;
  const auto is_near = [&](uint64_t address) { return address - at.sp <= max_frame_size; };
  uint64_t cfa = (rule.cfa_base == from_fp ? at.fp : at.sp) + rule.cfa_offset;
  if (rule.cfa_is_stored != 0 && !(is_near(cfa) && read(cfa, cfa))) return false;
  // A signal's handler may have a stack of its own.
  if (!is_near(cfa) && rule.is_special == 0) return false;

  const auto restore = [&](uint64_t base, int64_t slot, uint64_t& value) {
    if (base == unsaved) return true;
    const uint64_t own = base == from_sp ? at.sp : at.fp;
    const uint64_t address = (base == from_cfa ? cfa : own) + slot * sizeof(uint64_t);
    // An epilogue that has popped a register leaves its rule in force.
    return address < at.sp || (is_near(address) && read(address, value));
  };
  Registers caller = {at.link, cfa, at.fp};
  if (!restore(rule.return_base, rule.return_slot, caller.pc) ||
      !restore(rule.fp_base, rule.fp_slot, caller.fp)) {
    return false;
  }
  caller.pc = without_signature(caller.pc);
  at = caller;
  return at.pc != 0;
}

}  // namespace skein::unwind
