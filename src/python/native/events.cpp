// Events that take no time: marks, messages, frames, counters and links.
#include "python/native/arguments.hpp"
#include "python/native/sites.hpp"

namespace skein::python {
namespace {

using RecordEvent = skein_id (*)(skein_site*, skein_text, const skein_arg*);

PyObject* record_named(RecordEvent record, PyObject* name, PyObject* const* values,
                       PyObject* keys) {
  if (!skein_detail_recording()) return PyLong_FromLong(0);
  Arguments arguments;
  if (!arguments.take(keys, values)) return nullptr;
  const Text text(name);
  Site* const site = site_in(PyEval_GetFrame(), name);
  if (site == nullptr) return nullptr;
  return PyLong_FromUnsignedLongLong(
      record(&site->site, site->is_called(name) ? skein_text{} : text.get(), arguments.get()));
}

template <RecordEvent record>
PyObject* named_event(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                      PyObject* keys) {
  if (count != 1 || !is_text(values[0]))
    return PyErr_Format(PyExc_TypeError, "it takes a str, and then keyword arguments");
  return record_named(record, values[0], values + 1, keys);
}

PyObject* default_series = nullptr;

PyObject* frame_event(PyObject* module, PyObject* const* values, Py_ssize_t count, PyObject* keys) {
  return count == 0 ? record_named(skein_frame, default_series, values, keys)
                    : named_event<skein_frame>(module, values, count, keys);
}

PyObject* counter_event(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count) {
  if (count != 2 || !is_text(values[0]) || PyNumber_Check(values[1]) == 0)
    return PyErr_Format(PyExc_TypeError, "counter() takes a str and a number");
  if (!skein_detail_recording()) return none();
  skein_arg number{};
  if (!to_number(values[1], number)) {
    // The program must not fail only when it is recorded.
    if (PyErr_ExceptionMatches(PyExc_Exception) == 0) return nullptr;
    PyErr_WriteUnraisable(values[0]);
    return none();
  }
  const Text name(values[0]);
  Site* const site = site_in(PyEval_GetFrame(), values[0]);
  if (site == nullptr) return nullptr;
  skein_counter(&site->site, site->is_called(values[0]) ? skein_text{} : name.get(), number);
  return none();
}

PyObject* link_events(PyObject* /*module*/, PyObject* arguments) {
  unsigned long long from = 0;
  unsigned long long to = 0;
  if (PyArg_ParseTuple(arguments, "KK:link", &from, &to) == 0) return nullptr;
  SKEIN_LINK(from, to);
  return none();
}

PyObject* name_thread(PyObject* /*module*/, PyObject* name) {
  if (!is_text(name)) return PyErr_Format(PyExc_TypeError, "thread_name() takes a str");
  skein_thread_name(Text(name).get());
  return none();
}

}  // namespace

bool add_events(PyObject* module) {
  static std::array<PyMethodDef, 7> functions = {{
      {"mark", as_method(named_event<skein_mark>), with_keywords,
       "mark($module, name, /, **args)\n--\n\nRecords an instant, and returns its id."},
      {"message", as_method(named_event<skein_message>), with_keywords,
       "message($module, text, /, **args)\n--\n\nRecords a line of log, and returns its id."},
      {"frame", as_method(frame_event), with_keywords,
       "frame($module, name='frame', /, **args)\n--\n\n"
       "Records the boundary between two frames or steps, and returns its id."},
      {"counter", as_method(counter_event), METH_FASTCALL,
       "counter($module, name, value, /)\n--\n\nRecords the value that a counter has from now on."},
      {"link", link_events, METH_VARARGS,
       "link($module, from_id, to_id, /)\n--\n\nRecords an arrow between two zones or marks."},
      {"thread_name", name_thread, METH_O,
       "thread_name($module, name, /)\n--\n\nNames this thread in the trace."},
  }};
  default_series = PyUnicode_InternFromString("frame");
  return default_series != nullptr && PyModule_AddFunctions(module, functions.data()) == 0;
}

}  // namespace skein::python
