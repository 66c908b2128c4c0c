// <skein/request.h> for `skein._requests`. A handle is a capsule that holds one reference, or None.
#include <skein/request.h>

#include <cstring>

#include "python/native/arguments.hpp"

namespace skein::python {
namespace {

constexpr const char* handle_name = "skein.request";

// Null for anything but a handle, which libskein accepts.
skein_request* request_of(PyObject* handle) {
  if (PyCapsule_IsValid(handle, handle_name) == 0) return nullptr;
  return static_cast<skein_request*>(PyCapsule_GetPointer(handle, handle_name));
}

PyObject* handle_of(skein_request* request) {
  if (request == nullptr) return none();
  PyObject* const handle = PyCapsule_New(
      request, handle_name, [](PyObject* self) { skein_request_release(request_of(self)); });
  if (handle == nullptr) skein_request_release(request);
  return handle;
}

PyObject* begin_request(PyObject* /*module*/, PyObject* arguments) {
  PyObject* model = nullptr;
  long long version = 0;
  PyObject* caller_id = nullptr;
  PyObject* traceparent = nullptr;
  if (PyArg_ParseTuple(arguments, "ULUU:request", &model, &version, &caller_id, &traceparent) == 0)
    return nullptr;
  const Text caller(caller_id);
  const Text header(traceparent);
  const skein_request_options options = {caller.get().data, header.get().data};
  return handle_of(skein_request_begin(Text(model).get().data, version, &options));
}

PyObject* begin_child(PyObject* /*module*/, PyObject* arguments) {
  PyObject* parent = nullptr;
  PyObject* model = nullptr;
  long long version = 0;
  if (PyArg_ParseTuple(arguments, "OUL:child", &parent, &model, &version) == 0) return nullptr;
  return handle_of(skein_request_child(request_of(parent), Text(model).get().data, version));
}

skein_activity activity_called(const char* name) {
  for (int number = 0; number <= SKEIN_PREEMPT_END; ++number) {
    const auto activity = static_cast<skein_activity>(number);
    const bool is_tensor =
        activity >= SKEIN_TENSOR_QUEUE_INPUT && activity <= SKEIN_TENSOR_BACKEND_OUTPUT;
    if (!is_tensor && std::strcmp(name, skein_activity_name(activity)) == 0) return activity;
  }
  return SKEIN_CUSTOM_ACTIVITY;
}

PyObject* report_activity(PyObject* /*module*/, PyObject* arguments) {
  PyObject* handle = nullptr;
  PyObject* name = nullptr;
  PyObject* time = nullptr;
  if (PyArg_ParseTuple(arguments, "OUO:activity", &handle, &name, &time) == 0) return nullptr;
  const Text text(name);
  const skein_activity activity = activity_called(text.get().data);
  if (time == Py_None) {
    skein_request_report(request_of(handle), activity, text.get().data);
    return none();
  }
  const int64_t ns = PyLong_AsLongLong(time);
  if (PyErr_Occurred() != nullptr) return nullptr;
  skein_request_report_at(request_of(handle), activity, text.get().data, ns);
  return none();
}

PyObject* report_tokens(PyObject* /*module*/, PyObject* arguments) {
  PyObject* handle = nullptr;
  const char* name = nullptr;
  unsigned count = 0;
  PyObject* time = nullptr;
  if (PyArg_ParseTuple(arguments, "OsIO:tokens", &handle, &name, &count, &time) == 0)
    return nullptr;
  if (time == Py_None) {
    skein_request_report_tokens(request_of(handle), activity_called(name), count);
    return none();
  }
  const int64_t ns = PyLong_AsLongLong(time);
  if (PyErr_Occurred() != nullptr) return nullptr;
  skein_request_report_tokens_at(request_of(handle), activity_called(name), count, ns);
  return none();
}

PyObject* cancel_request(PyObject* /*module*/, PyObject* handle) {
  skein_request_cancel(request_of(handle));
  return none();
}

PyObject* id_of_request(PyObject* /*module*/, PyObject* handle) {
  return PyLong_FromUnsignedLongLong(skein_request_id(request_of(handle)));
}

PyObject* traceparent_of(PyObject* /*module*/, PyObject* handle) {
  std::array<char, SKEIN_TRACEPARENT_SIZE> buffer{};
  return PyUnicode_FromString(skein_request_traceparent(request_of(handle), buffer.data()));
}

// The members are a tuple of triples: a handle, a weight, and a caller's id or None.
PyObject* create_batch(PyObject* /*module*/, PyObject* arguments) {
  PyObject* name = nullptr;
  PyObject* triples = nullptr;
  if (PyArg_ParseTuple(arguments, "UO!:batch", &name, &PyTuple_Type, &triples) == 0) return nullptr;
  const Py_ssize_t count = PyTuple_Size(triples);
  auto* const members =
      static_cast<skein_named_member*>(PyMem_Calloc(count, sizeof(skein_named_member)));
  if (members == nullptr) return PyErr_NoMemory();
  Py_ssize_t taken = 0;
  for (PyObject* handle = nullptr; taken < count; ++taken) {
    if (PyArg_ParseTuple(PyTuple_GetItem(triples, taken), "OIz:batch", &handle,
                         &members[taken].weight, &members[taken].caller_id) == 0)
      break;
    members[taken].request = request_of(handle);
  }
  const skein_id batch =
      taken == count ? skein_batch_create_named(Text(name).get().data, members, count) : 0;
  PyMem_Free(members);
  return taken == count ? PyLong_FromUnsignedLongLong(batch) : nullptr;
}

// Returns the arguments of leave_step().
PyObject* enter_step(PyObject* /*module*/, PyObject* batch) {
  const skein_id id = PyLong_AsUnsignedLongLongMask(batch);
  if (PyErr_Occurred() != nullptr) return nullptr;
  skein_step step{};
  skein_step_enter(&step, id);
  return Py_BuildValue("KKL", step.batch, step.zone, step.cpu_ns);
}

PyObject* leave_step(PyObject* /*module*/, PyObject* arguments) {
  skein_step step{};
  if (PyArg_ParseTuple(arguments, "KKL", &step.batch, &step.zone, &step.cpu_ns) == 0)
    return nullptr;
  skein_step_leave(&step);
  return none();
}

}  // namespace

bool add_requests(PyObject* module) {
  static std::array<PyMethodDef, 11> functions = {{
      {"request_begin", begin_request, METH_VARARGS},
      {"request_child", begin_child, METH_VARARGS},
      {"request_report", report_activity, METH_VARARGS},
      {"request_tokens", report_tokens, METH_VARARGS},
      {"request_cancel", cancel_request, METH_O},
      {"request_id", id_of_request, METH_O},
      {"request_traceparent", traceparent_of, METH_O},
      {"batch_create", create_batch, METH_VARARGS},
      {"step_enter", enter_step, METH_O},
      {"step_leave", leave_step, METH_VARARGS},
  }};
  return PyModule_AddFunctions(module, functions.data()) == 0;
}

}  // namespace skein::python
