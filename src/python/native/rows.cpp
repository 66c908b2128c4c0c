// The streams of streams.cpp as Python's own values, for those who have no Arrow library.
#include <array>

#include "python/native/python.hpp"
#include "python/native/streams.hpp"

namespace skein::python {
namespace {

// A schema or an array, which is released with this.
template <class Node>
struct Fetched {
  Fetched(ArrowArrayStream& stream, int (*fetch)(ArrowArrayStream*, Node*))
      : has_failed(without_gil([&] { return fetch(&stream, &node); }) != 0) {
    if (has_failed) PyErr_Format(PyExc_OSError, "%s", stream.get_last_error(&stream));
  }
  Fetched(const Fetched&) = delete;
  Fetched& operator=(const Fetched&) = delete;
  ~Fetched() {
    if (node.release != nullptr) node.release(&node);
  }

  Node node{};
  bool has_failed;  // with an exception
};

PyObject* list_of(int64_t count, auto&& item_at) {
  Owned list(PyList_New(count));
  for (int64_t i = 0; list && i < count; ++i) {
    PyObject* const item = item_at(i);
    if (item == nullptr || PyList_SetItem(list.get(), i, item) != 0) return nullptr;
  }
  return list.release();
}

PyObject* cell_at(const ArrowArray& cells, char format, int64_t row) {
  if (format == 'n' || (static_cast<const uint8_t*>(cells.buffers[0])[row / 8] >> row % 8 & 1) == 0)
    return none();
  if (format == 'l') return PyLong_FromLongLong(static_cast<const int64_t*>(cells.buffers[1])[row]);
  if (format == 'g') return PyFloat_FromDouble(static_cast<const double*>(cells.buffers[1])[row]);
  const int32_t* const offset = static_cast<const int32_t*>(cells.buffers[1]) + row;
  return PyUnicode_FromStringAndSize(static_cast<const char*>(cells.buffers[2]) + offset[0],
                                     offset[1] - offset[0]);
}

ArrowArrayStream* stream_in(PyObject* capsule) {
  return static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule, stream_capsule));
}

PyObject* column_names(PyObject* /*module*/, PyObject* capsule) {
  ArrowArrayStream* const stream = stream_in(capsule);
  if (stream == nullptr) return nullptr;
  const Fetched<ArrowSchema> schema(*stream, stream->get_schema);
  if (schema.has_failed) return nullptr;
  return list_of(schema.node.n_children,
                 [&](int64_t i) { return PyUnicode_FromString(schema.node.children[i]->name); });
}

// A list of values for each column; no lists at the end.
PyObject* next_columns(PyObject* /*module*/, PyObject* capsule) {
  ArrowArrayStream* const stream = stream_in(capsule);
  if (stream == nullptr) return nullptr;
  const Fetched<ArrowSchema> schema(*stream, stream->get_schema);
  if (schema.has_failed) return nullptr;
  const Fetched<ArrowArray> batch(*stream, stream->get_next);
  if (batch.has_failed) return nullptr;
  return list_of(batch.node.release != nullptr ? batch.node.n_children : 0, [&](int64_t i) {
    return list_of(batch.node.length, [&](int64_t row) {
      return cell_at(*batch.node.children[i], schema.node.children[i]->format[0], row);
    });
  });
}

}  // namespace

bool add_rows(PyObject* module) {
  static std::array<PyMethodDef, 3> functions = {{
      {"column_names", column_names, METH_O},
      {"next_columns", next_columns, METH_O},
  }};
  return PyModule_AddFunctions(module, functions.data()) == 0;
}

}  // namespace skein::python
