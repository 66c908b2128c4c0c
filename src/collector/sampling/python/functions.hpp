// The code objects of another process, and the names of their lines.
#pragma once

#include <unordered_map>

#include "collector/sampling/python/snapshot.hpp"
#include "python/code.hpp"

namespace skein::collector {

// A frame, with what its code tells.
struct PythonCall {
  python::Frame frame;
  uint64_t function = 0;  // the identity of its code; 0 if what it points to is no code
  std::optional<uint64_t> instruction;  // its number; none if the frame is not to be shown
  uint64_t instruction_address = 0;
  bool is_resumable = false;
};

class PythonFunctions {
 public:
  explicit PythonFunctions(const python::Layout& layout) : layout_(layout) {}

  // Call it before the others, for each stack.
  void look(int64_t tid, Snapshot::Plan& plan) { memory_.take(tid, plan); }

  PythonCall call_of(const python::Frame& frame);
  // Its name is posted the first time.
  live::CodeAddress line_of(const PythonCall& call);

  // Whether the caller has the callee on its value stack, and is at the instruction that calls it.
  // `frames` is where the two were read.
  bool is_calling(const PythonCall& caller, const PythonCall& callee, Snapshot& frames);

 private:
  bool is_code(uint64_t object);
  bool is_at(uint64_t address, std::span<const uint8_t> opcodes);
  // What is or was on its value stack.
  std::vector<uint64_t> values_of(const PythonCall& call, Snapshot& frames);

  const python::Layout& layout_;
  Snapshot memory_;
  uint64_t code_type_ = 0;
  std::unordered_map<uint64_t, uint64_t> line_numbers_;  // by function and instruction
};

}  // namespace skein::collector
