// Reads the Python stacks of another process's threads, without stopping them.
//
// A running thread may call and return several times while its frames are being copied, and the
// copy then has a function under a caller that never calls it. So a stack is believed only as far
// as each call in it is proved, and is cut at the first that is not. There are two proofs:
// - The caller's own frame shows the call, as it mostly has when that call was seen.
// - The call has once lasted through so many readings that chance cannot explain it.
#pragma once

#include <unordered_set>

#include "collector/sampling/python/functions.hpp"
#include "collector/sampling/python/runtime.hpp"
#include "python/weave.hpp"

namespace skein::collector {

struct PythonStack {
  std::vector<python::PlacedCode> lines;  // from the innermost; none if it runs no Python
  bool is_whole = true;
  uint64_t instruction_address = 0;  // of the innermost
  bool is_collecting = false;        // garbage
};

class PythonStacks {
 public:
  PythonStacks(const python::Layout& layout, PythonRuntime& runtime)
      : layout_(layout), runtime_(runtime), functions_(layout) {}

  enum class Knowledge : uint8_t {
    is_blocked,    // so its frames stand still
    is_in_python,  // probably, so a thread that is not known is worth looking for
    none,
  };
  PythonStack of(int64_t tid, Knowledge knowledge);

 private:
  struct Reading {
    std::vector<PythonCall> calls;  // from the outermost
    bool is_whole = true;
    uint64_t collection = 0;  // tells one of garbage from the next; 0 for none, or without the GIL
  };
  struct Plans {
    Snapshot::Plan frames;
    Snapshot::Plan code;
  };

  PythonStack of(int64_t tid, const PythonRuntime::Thread& thread, bool is_blocked);
  Reading read(int64_t tid, const PythonRuntime::Thread& thread);
  bool is_collecting(const Reading& reading);
  // How many of its calls are proved.
  size_t prove(int64_t tid, const PythonRuntime::Thread& thread, const Reading& reading,
               bool is_last);
  bool is_shown_by_caller(std::span<const PythonCall> calls, size_t callee);
  // Proves the calls that last, unless those are only the `known` outermost. Up to half of the
  // readings may be torn, if `root` is the code of the outermost function and not 0.
  void watch(int64_t tid, const PythonRuntime::Thread& thread, size_t known, uint64_t root);

  const python::Layout& layout_;
  PythonRuntime& runtime_;
  PythonFunctions functions_;
  Snapshot memory_;
  std::unordered_map<int64_t, Plans> plans_;  // by thread
  std::unordered_set<uint64_t> proved_;       // calls, by caller, instruction and callee
  // For other calls: how much more often their callers have lately shown them than not.
  std::unordered_map<uint64_t, int> credits_;
  uint64_t collection_ = 0;     // the last that was seen
  uint64_t collecting_at_ = 0;  // its instruction, or 0 if it was seen at several
};

}  // namespace skein::collector
