// The calling thread's Python frames. They cannot change while it reads them, so it needs no GIL.
#pragma once

#include "python/code.hpp"

// The loader leaves it null in a program without Python. Looking it up would allocate.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] void* PyGILState_GetThisThreadState();

namespace skein::recorder {

struct OwnMemory {
  template <class Plain>
  [[nodiscard]] __attribute__((no_sanitize("address", "thread"))) Plain get(
      uint64_t address) const {
    return *reinterpret_cast<const Plain*>(address);  // NOLINT(performance-no-int-to-ptr)
  }
};

class PythonStack {
 public:
  using Code = python::Code<const OwnMemory>;

  // It is empty unless the program was started with a Python that is known, and that runs.
  static PythonStack of_calling_thread() {
    return PyGILState_GetThisThreadState == nullptr ? PythonStack() : find();
  }

  [[nodiscard]] bool is_empty() const { return thread_ == 0; }
  // Whether a native frame is one of the interpreter's own.
  [[nodiscard]] bool hides(uint64_t address) const {
    return address - hidden_start_ < hidden_size_;
  }
  [[nodiscard]] bool has_qualified_names() const { return layout_->minor > 10; }

  // With so many of the innermost frames.
  [[nodiscard]] uint64_t stirred_into(uint64_t hash, size_t most) const;
  [[nodiscard]] python::Frames frames(std::span<python::Frame> room) const {
    return python::frames_of(*layout_, memory, thread_, room);
  }
  [[nodiscard]] Code code_of(const python::Frame& frame) const {
    return {*layout_, memory, frame.code};
  }

 private:
  static constexpr OwnMemory memory{};

  static PythonStack find();

  const python::Layout* layout_ = nullptr;
  uint64_t thread_ = 0;
  uint64_t hidden_start_ = 0;
  uint64_t hidden_size_ = 0;
};

}  // namespace skein::recorder
