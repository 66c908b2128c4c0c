#include "recorder/python_stack.hpp"

#include <atomic>

#include "recorder/modules.hpp"

namespace skein::recorder {
namespace {

// Threads that find them at the same time store the same values.
constinit std::atomic<uint64_t> interpreter_start = 0;
constinit std::atomic<uint64_t> interpreter_size = 0;
constinit std::atomic<const python::Layout*> known_layout = nullptr;

[[gnu::noinline, gnu::cold]] const python::Layout* find_interpreter() {
  const python::Layout* layout = python::own_layout();
  if (layout == nullptr) return nullptr;
  const Module module = Module::at(reinterpret_cast<uint64_t>(PyGILState_GetThisThreadState), 0);
  if (python::TextRoom room; python::is_only_python(module.path(room))) {
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    for (const auto& segment : module.segments) {
      if (segment.p_type != PT_LOAD) continue;
      start = std::min(start, segment.p_vaddr);
      end = std::max(end, segment.p_vaddr + segment.p_memsz);
    }
    interpreter_start = module.bias + start;
    interpreter_size = end - start;
  }
  return known_layout = layout;
}

}  // namespace

PythonStack PythonStack::find() {
  PythonStack stack;
  const uint64_t thread = python::calling_thread();
  if (thread == 0) return stack;
  stack.layout_ = known_layout;
  if (stack.layout_ == nullptr) stack.layout_ = find_interpreter();
  if (stack.layout_ == nullptr) return stack;
  // The innermost may be one that only marks an entry.
  python::walk_frames(
      *stack.layout_, python::own_memory, thread, 2,
      [&](const python::Frame&) { stack.thread_ = thread; }, [](uint64_t) {});
  if (stack.is_empty()) return stack;
  stack.hidden_start_ = interpreter_start;
  stack.hidden_size_ = interpreter_size;
  return stack;
}

uint64_t PythonStack::stirred_into(uint64_t hash, size_t most) const {
  python::walk_frames(
      *layout_, python::own_memory, thread_, most,
      [&](const python::Frame& frame) {
        hash = live::stirred(live::stirred(hash, code_of(frame).identity()), frame.position);
      },
      [](uint64_t) {});
  return hash;
}

}  // namespace skein::recorder
