// The calling thread's Python frames, as a part of its call stack.
#pragma once

#include "python/own_thread.hpp"

namespace skein::recorder {

class PythonStack {
 public:
  using Code = python::OwnCode;

  // It is empty unless the program was started with a Python that is known, and that runs.
  static PythonStack of_calling_thread() { return python::is_present() ? find() : PythonStack(); }

  [[nodiscard]] bool is_empty() const { return thread_ == 0; }
  // Whether a native frame is one of the interpreter's own.
  [[nodiscard]] bool hides(uint64_t address) const {
    return address - hidden_start_ < hidden_size_;
  }
  [[nodiscard]] bool has_qualified_names() const { return layout_->minor > 10; }

  // With so many of the innermost frames.
  [[nodiscard]] uint64_t stirred_into(uint64_t hash, size_t most) const;
  [[nodiscard]] python::Frames frames(std::span<python::Frame> room) const {
    return python::frames_of(*layout_, python::own_memory, thread_, room);
  }
  [[nodiscard]] Code code_of(const python::Frame& frame) const {
    return {*layout_, python::own_memory, frame.code};
  }

 private:
  static PythonStack find();

  const python::Layout* layout_ = nullptr;
  uint64_t thread_ = 0;
  uint64_t hidden_start_ = 0;
  uint64_t hidden_size_ = 0;
};

}  // namespace skein::recorder
