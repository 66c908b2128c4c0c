// A process that runs CPython. It puts Python's frames into the stacks of its threads.
#pragma once

#include "collector/sampling/family.hpp"
#include "collector/sampling/harvest.hpp"
#include "collector/sampling/python/stacks.hpp"
#include "collector/sampling/stack_walk.hpp"
#include "collector/sampling/thread_files.hpp"

namespace skein::collector {

class PythonProcess {
 public:
  struct Interpreter {
    const python::Layout* layout = nullptr;
    uint64_t runtime = 0;  // in the process
    uint64_t module = 0;   // the key of its file
    bool is_only_python = false;
    int64_t pid = 0;

    bool operator==(const Interpreter&) const = default;
  };
  explicit PythonProcess(const Interpreter& interpreter)
      : interpreter_(interpreter),
        runtime_(*interpreter.layout, interpreter.runtime),
        stacks_(*interpreter.layout, runtime_) {}
  PythonProcess(const PythonProcess&) = delete;
  PythonProcess& operator=(const PythonProcess&) = delete;

  [[nodiscard]] const Interpreter& interpreter() const { return interpreter_; }

  // These change `walk.frames`, unless the thread runs no Python.
  void weave_wait(const Task& task, Walk& walk);
  // The kernel took the sample at `time`, and Python's frames can be read only now. False if the
  // thread has stopped running since, so that they would tell nothing of it.
  bool weave_sample(const Task& task, Nanos time, const StackCopy& stack, Walk& walk);
  // Of a thread that was found running, without native frames. None if they are no fair sample.
  std::optional<std::vector<live::CodeAddress>> frames_of(const Task& task, ThreadFiles& files);

  // None unless that futex is a part of the GIL. Call it after weave_wait().
  std::optional<Blockage> wait_for_gil(const Task& task, uint64_t futex,
                                       const Relative& process) const;

 private:
  bool is_fair(const Task& task, const PythonStack& python, ThreadFiles& files);
  [[nodiscard]] bool may_be_in_python(const Walk& walk) const;
  // Whether each call of the interpreter's loop is where the walk has a frame of the interpreter.
  [[nodiscard]] bool fits(const PythonStack& python, const Walk& walk) const;
  // It leaves out the native frames below the place `from`.
  void weave(const PythonStack& python, uint64_t from, Walk& walk) const;

  Interpreter interpreter_;
  PythonRuntime runtime_;
  PythonStacks stacks_;
  std::unordered_set<uint64_t> places_of_waits_;  // instructions at which threads have been blocked
};

}  // namespace skein::collector
