// The walk through a copy of another thread's stack.
#pragma once

#include "collector/sampling/code_map.hpp"

namespace skein::collector {

struct StackCopy {
  unwind::Registers at;
  std::string_view bytes;  // from the stack pointer on
  // Of a blocked thread, /proc tells only the stack pointer and the program counter.
  bool has_frame_pointer = true;
  std::span<const uint64_t> saved_registers;  // those that a callee has to keep, if they are known

  // None if it lies outside the copy.
  [[nodiscard]] std::optional<uint64_t> word_at(uint64_t address) const;
};

// From the innermost.
struct Walk {
  std::vector<live::CodeAddress> frames;  // the last may stand for unknown callers
  // For each of the others, as the process has them.
  std::vector<uint64_t> addresses;
  std::vector<uint64_t> stack_pointers;
  bool is_in_kernel = false;

  [[nodiscard]] bool is_whole() const { return frames.size() == addresses.size(); }
};

Walk walk(const CodeMap& code, const StackCopy& stack, std::vector<ModuleText>& new_modules);

// Returns what could be read, which ends where the process's memory does.
std::string_view read_memory(int64_t tid, uint64_t address, std::span<char> into);

template <class Plain>
std::optional<Plain> read_plain(int64_t tid, uint64_t address) {
  Plain value;
  const std::span bytes(reinterpret_cast<char*>(&value), sizeof value);
  return read_memory(tid, address, bytes).size() == bytes.size() ? std::optional(value)
                                                                 : std::nullopt;
}

}  // namespace skein::collector
