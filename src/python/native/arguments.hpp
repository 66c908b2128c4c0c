// Python's values as the texts and arguments of events.
#pragma once

#include <array>

#include "python/native/python.hpp"

namespace skein::python {

// A str as UTF-8, with a terminator. Lone surrogates, as in some names of files, are escaped.
class Text {
 public:
  // The str must outlive it.
  explicit Text(PyObject* text);

  [[nodiscard]] skein_text get() const { return text_; }

 private:
  Owned escaped_;
  skein_text text_;
};

// An integer or a floating number. False with an exception.
bool to_number(PyObject* value, skein_arg& arg);

// The keyword arguments of a call. Converting them may run any Python code.
class Arguments {
 public:
  Arguments() = default;
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  // `keys` is a tuple, or null for none. Both must outlive this. A value that cannot be converted
  // is recorded as the name of its type, so this fails only for the like of KeyboardInterrupt.
  bool take(PyObject* keys, PyObject* const* values);

  // Null if there are none.
  [[nodiscard]] const skein_arg* get() const { return list_; }

 private:
  bool convert(PyObject* value, skein_arg& arg);
  bool keep_text(PyObject* text, skein_text& kept);

  std::array<skein_arg, 8> few_;
  skein_arg* list_ = nullptr;
  Owned made_;  // a list of the texts that only this object holds
};

}  // namespace skein::python
