// The walk through a copy of another thread's stack.
#pragma once

#include "collector/sampling/code_map.hpp"

namespace skein::collector {

struct StackCopy {
  unwind::Registers at;
  std::string_view bytes;  // from the stack pointer on
  // Of a blocked thread, /proc tells only the stack pointer and the program counter.
  bool has_frame_pointer = true;
};

// Appends the frames from the innermost. Returns the address of each, as the process has it.
std::vector<uint64_t> walk(const CodeMap& code, const StackCopy& stack,
                           std::vector<live::CodeAddress>& frames,
                           std::vector<ModuleText>& new_modules);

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
