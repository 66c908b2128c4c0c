// The Python of this process, for code that reads the calling thread's frames. Those cannot change
// while it reads them, and hold references to all that is read, so it needs no GIL.
#pragma once

#include "python/code.hpp"

// The loader leaves them null in a program without Python. Looking them up would allocate.
// NOLINTBEGIN(readability-identifier-naming,*-reserved-identifier,cert-dcl*)
extern "C" {
[[gnu::weak]] void* PyGILState_GetThisThreadState();
[[gnu::weak]] extern const unsigned long Py_Version;
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] int PyAIter_Check(void*);
[[gnu::weak]] void _Py_DecRefShared(void*);
}
// NOLINTEND(readability-identifier-naming,*-reserved-identifier,cert-dcl*)

namespace skein::python {

struct OwnMemory {
  template <class Plain>
  [[nodiscard]] __attribute__((no_sanitize("address", "thread"))) Plain get(
      uint64_t address) const {
    return *reinterpret_cast<const Plain*>(address);  // NOLINT(performance-no-int-to-ptr)
  }
};
inline constexpr OwnMemory own_memory;
using OwnCode = Code<const OwnMemory>;

inline bool is_present() {
  return PyGILState_GetThisThreadState != nullptr;
}

// Null if there is no Python, or one of a kind that is not known.
inline const Layout* own_layout() {
  return layout_of({&Py_Version != nullptr ? Py_Version : 0, PyAIter_Check != nullptr,
                    _Py_DecRefShared != nullptr});
}

// The address of its state, if Python is present. It is 0 for a thread that Python does not know,
// and once Python shuts down, since that frees the frames of threads that still run.
inline uint64_t calling_thread() {
  return Py_IsInitialized() == 0 ? 0 : reinterpret_cast<uint64_t>(PyGILState_GetThisThreadState());
}

}  // namespace skein::python
