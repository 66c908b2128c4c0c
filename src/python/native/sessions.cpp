// <skein/session.h> for `skein._sessions`. Whatever waits for the collector lets go of the GIL.
#include <array>

#include "python/native/python.hpp"

namespace skein::python {
namespace {

PyObject* is_recording(PyObject* /*module*/, PyObject* /*unused*/) {
  return PyBool_FromLong(skein_detail_recording() ? 1 : 0);
}

PyObject* pause_session(PyObject* /*module*/, PyObject* /*unused*/) {
  skein_pause();
  return none();
}

PyObject* resume_session(PyObject* /*module*/, PyObject* /*unused*/) {
  if (!skein_detail_recording()) return none();
  without_gil([] { return skein_resume(), 0; });
  return none();
}

PyObject* take_snapshot(PyObject* /*module*/, PyObject* /*unused*/) {
  return PyLong_FromLong(skein_detail_recording() ? without_gil(skein_snapshot) : ENOENT);
}

PyObject* start_session(PyObject* /*module*/, PyObject* arguments) {
  PyObject* path = nullptr;
  PyObject* options = nullptr;
  if (PyArg_ParseTuple(arguments, "O&O&:start", PyUnicode_FSConverter, &path, PyUnicode_FSConverter,
                       &options) == 0)
    return nullptr;
  const std::array held = {Owned(path), Owned(options)};
  const std::array texts = {PyBytes_AsString(path), PyBytes_AsString(options)};
  return PyLong_FromLong(without_gil([&] { return skein_start(texts[0], texts[1]); }));
}

PyObject* stop_session(PyObject* /*module*/, PyObject* /*unused*/) {
  return PyLong_FromLong(without_gil(skein_stop));
}

}  // namespace

bool add_sessions(PyObject* module) {
  static std::array<PyMethodDef, 7> functions = {{
      {"is_recording", is_recording, METH_NOARGS,
       "is_recording($module, /)\n--\n\nWhether this process is in a recording, paused or not."},
      {"pause", pause_session, METH_NOARGS,
       "pause($module, /)\n--\n\nPauses the recording, for all of its processes."},
      {"resume", resume_session, METH_NOARGS, "resume($module, /)\n--\n\nEnds a pause."},
      {"snapshot", take_snapshot, METH_NOARGS},
      {"start", start_session, METH_VARARGS},
      {"stop", stop_session, METH_NOARGS},
  }};
  return PyModule_AddFunctions(module, functions.data()) == 0;
}

}  // namespace skein::python
