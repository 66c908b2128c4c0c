#include "python/native/arguments.hpp"

namespace skein::python {
namespace {

// Null data, with an exception, if it has lone surrogates.
skein_text utf8_of(PyObject* text) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text, &size);
  return {data, static_cast<size_t>(size)};
}

Owned with_surrogates_escaped(PyObject* text) {
  const Owned bytes(PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace"));
  return Owned(bytes ? PyUnicode_FromEncodedObject(bytes.get(), "utf-8", nullptr) : nullptr);
}

// Clears the exception, unless it is one that has to reach the program.
bool forgive() {
  if (PyErr_ExceptionMatches(PyExc_Exception) == 0) return false;
  PyErr_Clear();
  return true;
}

// False if it needs more than 64 bits.
bool to_integer(PyObject* integer, skein_arg& arg) {
  int overflow = 0;
  arg.type = SKEIN_TYPE_INT;
  arg.value.i = PyLong_AsLongLongAndOverflow(integer, &overflow);
  if (overflow <= 0) return overflow == 0;
  arg.type = SKEIN_TYPE_UINT;
  arg.value.u = PyLong_AsUnsignedLongLong(integer);
  if (PyErr_Occurred() == nullptr) return true;
  PyErr_Clear();
  return false;
}

}  // namespace

Text::Text(PyObject* text) : text_(utf8_of(text)) {
  if (text_.data != nullptr) return;
  PyErr_Clear();
  escaped_ = with_surrogates_escaped(text);
  if (escaped_) text_ = utf8_of(escaped_.get());
  if (text_.data != nullptr) return;
  PyErr_Clear();
  text_ = {"", 0};
}

bool to_number(PyObject* value, skein_arg& arg) {
  // A tensor or an array has __index__ whatever it holds, and refuses it for floating numbers.
  if (PyIndex_Check(value) != 0) {
    const Owned integer(PyNumber_Index(value));
    if (integer && to_integer(integer.get(), arg)) return true;
    if (!integer && !forgive()) return false;
  }
  arg.type = SKEIN_TYPE_DOUBLE;
  arg.value.d = PyFloat_AsDouble(value);
  return arg.value.d != -1 || PyErr_Occurred() == nullptr;
}

Arguments::~Arguments() {
  if (list_ != nullptr && list_ != few_.data()) PyMem_Free(list_);
}

bool Arguments::take(PyObject* keys, PyObject* const* values) {
  if (keys == nullptr) return true;
  const auto count = static_cast<size_t>(PyTuple_Size(keys));
  list_ = count < few_.size() ? few_.data()
                              : static_cast<skein_arg*>(PyMem_Malloc((count + 1) * sizeof *list_));
  if (list_ == nullptr) return PyErr_NoMemory() != nullptr;
  for (size_t i = 0; i < count; ++i) {
    skein_text key{};
    if (!keep_text(PyTuple_GetItem(keys, static_cast<Py_ssize_t>(i)), key)) return false;
    list_[i] = {key.data};
    if (!convert(values[i], list_[i])) return false;
  }
  list_[count] = {};
  return true;
}

bool Arguments::convert(PyObject* value, skein_arg& arg) {
  if (PyBool_Check(value) != 0) {
    arg = skein_arg_bool(arg.key, value == Py_True);
    return true;
  }
  if (PyLong_Check(value) != 0) {
    if (to_integer(value, arg)) return true;
  } else if (is_text(value)) {
    arg.type = SKEIN_TYPE_TEXT;
    return keep_text(value, arg.value.text);
  } else if (PyNumber_Check(value) != 0) {
    if (to_number(value, arg)) return true;
    if (!forgive()) return false;
  }
  Owned text(PyObject_Str(value));
  if (!text && forgive()) text = Owned(PyObject_Repr(reinterpret_cast<PyObject*>(Py_TYPE(value))));
  if (!text) return false;
  if (!made_) made_ = Owned(PyList_New(0));
  arg.type = SKEIN_TYPE_TEXT;
  return made_ && PyList_Append(made_.get(), text.get()) == 0 &&
         keep_text(text.get(), arg.value.text);
}

bool Arguments::keep_text(PyObject* text, skein_text& kept) {
  kept = utf8_of(text);
  if (kept.data != nullptr) return true;
  PyErr_Clear();
  const Owned escaped = with_surrogates_escaped(text);
  if (escaped && !made_) made_ = Owned(PyList_New(0));
  if (!escaped || !made_ || PyList_Append(made_.get(), escaped.get()) != 0) return false;
  kept = utf8_of(escaped.get());
  return kept.data != nullptr;
}

}  // namespace skein::python
