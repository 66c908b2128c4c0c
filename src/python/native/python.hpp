// What all parts of the module `skein._native` share. They use only CPython's stable ABI and libc,
// and unless a comment says otherwise they run with the GIL, which guards their globals.
#pragma once

#include <Python.h>
#include <skein/skein.h>

#include <utility>

namespace skein::python {

// One reference to an object, or null.
class Owned {
 public:
  explicit Owned(PyObject* object = nullptr) : object_(object) {}
  Owned(Owned&& other) noexcept : object_(other.release()) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Owned() { Py_XDECREF(object_); }

  explicit operator bool() const { return object_ != nullptr; }
  [[nodiscard]] PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_;
};

// Py_RETURN_NONE of newer headers leaves out a reference that older interpreters count on.
inline PyObject* none() {
  return Py_NewRef(Py_None);
}

inline bool is_text(PyObject* object) {
  return Py_IS_TYPE(object, &PyUnicode_Type) != 0 || PyUnicode_Check(object) != 0;
}

// Runs work() while other threads of Python go on.
auto without_gil(auto&& work) {
  PyThreadState* const state = PyEval_SaveThread();
  const auto result = work();
  PyEval_RestoreThread(state);
  return result;
}

// A method's table holds functions of several types as one.
template <class Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

constexpr int with_keywords = METH_FASTCALL | METH_KEYWORDS;

// Each adds its functions to the module. False with an exception.
bool add_zones(PyObject* module);
bool add_events(PyObject* module);
bool add_requests(PyObject* module);
bool add_sessions(PyObject* module);
bool add_streams(PyObject* module);
bool add_rows(PyObject* module);

}  // namespace skein::python
