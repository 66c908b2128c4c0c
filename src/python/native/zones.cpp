// The type `Zone`, and the functions that make one.
#include <pthread.h>
#include <skein/request.h>

#include <algorithm>

#include "python/native/arguments.hpp"
#include "python/native/sites.hpp"

namespace skein::python {
namespace {

// One entry into a zone that has not been left.
struct Visit {
  skein_id id;
  pthread_t thread;
  const void* frame;  // only compared
  bool is_async;
};

// An object may be entered again before it is left: recursively, or by other threads or tasks.
struct Zone {
  PyObject head;
  PyObject* name;
  PyObject* keys;    // of its arguments; null if it has none
  PyObject* values;  // a tuple
  PyObject* code;    // if it stands for a decorated function, or else null
  skein_id batch;    // if it is the scope of one
  bool is_async;
  bool is_mute;  // a batch that was not recorded
  uint32_t visit_count;
  uint32_t visit_room;
  Visit* visits;
  Visit first_visit;
};

PyTypeObject* zone_type = nullptr;
// The module is kept, since an import fails while the interpreter shuts down.
PyObject* suspension_rules = nullptr;

Zone& zone_of(PyObject* self) {
  return *reinterpret_cast<Zone*>(self);
}

PyObject* call_helper(const char* module_name, const char* function, PyObject* first,
                      PyObject* second = nullptr) {
  const Owned module(PyImport_ImportModule(module_name));
  const Owned helper(module ? PyObject_GetAttrString(module.get(), function) : nullptr);
  return helper ? PyObject_CallFunctionObjArgs(helper.get(), first, second, nullptr) : nullptr;
}

Zone* new_zone(PyObject* name, bool is_async) {
  Zone* const zone = PyObject_GC_New(Zone, zone_type);
  if (zone == nullptr) return nullptr;
  *zone = {.head = zone->head, .name = Py_NewRef(name), .is_async = is_async, .visit_room = 1};
  zone->visits = &zone->first_visit;
  return zone;
}

// Only values can lead back to the zone, so one without them is not the collector's business.
bool keep_arguments(Zone& zone, PyObject* keys, PyObject* const* values) {
  const Py_ssize_t count = PyTuple_Size(keys);
  zone.values = PyTuple_New(count);
  if (zone.values == nullptr) return false;
  for (Py_ssize_t i = 0; i < count; ++i) PyTuple_SetItem(zone.values, i, Py_NewRef(values[i]));
  zone.keys = Py_NewRef(keys);
  PyObject_GC_Track(&zone);
  return true;
}

void destroy_zone(PyObject* self) {
  Zone& zone = zone_of(self);
  PyObject_GC_UnTrack(self);
  for (PyObject* held : {zone.name, zone.keys, zone.values, zone.code}) Py_XDECREF(held);
  if (zone.visits != &zone.first_visit) PyMem_Free(zone.visits);
  PyObject_GC_Del(self);
  Py_DECREF(reinterpret_cast<PyObject*>(zone_type));
}

int traverse_zone(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(zone_of(self).values);
  return 0;
}

bool take_arguments(const Zone& zone, Arguments& arguments) {
  if (zone.keys == nullptr) return true;
  // More than libskein takes, so that it still counts what it leaves out.
  constexpr Py_ssize_t most = 257;
  std::array<PyObject*, most> values;
  const Py_ssize_t count = PyTuple_Size(zone.keys);
  for (Py_ssize_t i = 0; i < std::min(count, most); ++i)
    values[i] = PyTuple_GetItem(zone.values, i);
  if (count <= most) return arguments.take(zone.keys, values.data());
  const Owned first_keys(PyTuple_GetSlice(zone.keys, 0, most));
  return first_keys && arguments.take(first_keys.get(), values.data());
}

// `not_known_yet` comes with an exception.
[[gnu::cold]] Suspension ask(const char* question, PyFrameObject* frame) {
  const Owned answer(PyObject_CallMethod(suspension_rules, question, "O", frame));
  return answer ? static_cast<Suspension>(PyLong_AsLong(answer.get())) : Suspension::not_known_yet;
}

// Sets `is_async` if the code that enters the zone may be suspended inside it.
Site* site_of_visit(const Zone& zone, PyFrameObject* frame, bool& is_async) {
  if (zone.code != nullptr) return site_of_function(zone.code, zone.name);
  Site* site = site_in(frame, zone.name);
  if (site == nullptr || site->suspension == Suspension::never || is_async || frame == nullptr)
    return site;
  const Suspension here =
      site->suspension == Suspension::not_known_yet ? ask("at_place", frame) : site->suspension;
  const Suspension answer = here == Suspension::ask_callers ? ask("with_callers", frame) : here;
  if (answer == Suspension::not_known_yet) return nullptr;
  is_async = answer == Suspension::possible;
  site = site_in(frame, zone.name);
  if (site != nullptr) site->suspension = here;
  return site;
}

// False with an exception.
bool begin_visit(const Zone& zone, Visit& visit) {
  Arguments arguments;
  if (!take_arguments(zone, arguments)) return false;
  PyFrameObject* const frame = zone.code == nullptr ? PyEval_GetFrame() : nullptr;
  visit = {0, pthread_self(), frame, zone.is_async};
  Site* const site = site_of_visit(zone, frame, visit.is_async);
  if (site == nullptr) return false;
  if (zone.batch != 0 && !visit.is_async) {
    visit.id = skein_batch_enter(zone.batch);
    return true;
  }
  const auto begin_named = visit.is_async ? skein_async_begin : skein_zone_begin_named;
  if (!site->is_called(zone.name)) {
    visit.id = begin_named(&site->site, Text(zone.name).get(), arguments.get());
  } else if (visit.is_async || arguments.get() != nullptr) {
    visit.id = begin_named(&site->site, {}, arguments.get());
  } else {
    visit.id = skein_zone_begin(&site->site);
  }
  return true;
}

void end_visit(skein_id id, bool is_async) {
  is_async ? skein_async_end(id) : skein_zone_end(id);
}

[[gnu::cold]] bool make_room(Zone& zone) {
  auto* const more = static_cast<Visit*>(PyMem_Calloc(size_t{4} * zone.visit_room, sizeof(Visit)));
  if (more == nullptr) return false;
  std::copy_n(zone.visits, zone.visit_count, more);
  if (zone.visits != &zone.first_visit) PyMem_Free(zone.visits);
  zone.visits = more;
  zone.visit_room *= 4;
  return true;
}

// The latest of this frame, or else of this thread, or else the latest that may change threads.
Visit* current_visit(const Zone& zone) {
  const pthread_t thread = pthread_self();
  const void* const frame = zone.visit_count > 1 ? PyEval_GetFrame() : nullptr;
  Visit* best = nullptr;
  int best_fit = 0;
  for (Visit* visit = zone.visits + zone.visit_count; visit-- != zone.visits;) {
    const bool is_on_thread = pthread_equal(visit->thread, thread) != 0;
    if (!is_on_thread && !visit->is_async) continue;
    if (visit->frame == frame) return visit;
    if (const int fit = is_on_thread ? 2 : 1; fit > best_fit) {
      best = visit;
      best_fit = fit;
    }
  }
  return best;
}

PyObject* enter_zone(PyObject* self, PyObject* /*unused*/) {
  Zone& zone = zone_of(self);
  if (!skein_detail_recording() || zone.is_mute) return Py_NewRef(self);
  Visit visit{};
  if (!begin_visit(zone, visit)) return nullptr;
  if (zone.visit_count == zone.visit_room && !make_room(zone)) {
    end_visit(visit.id, visit.is_async);
    return PyErr_NoMemory();
  }
  zone.visits[zone.visit_count++] = visit;
  return Py_NewRef(self);
}

PyObject* leave_zone(PyObject* self, PyObject* const* /*exception*/, Py_ssize_t /*count*/) {
  Zone& zone = zone_of(self);
  if (Visit* const visit = zone.visit_count > 0 ? current_visit(zone) : nullptr) {
    end_visit(visit->id, visit->is_async);
    std::copy(visit + 1, zone.visits + zone.visit_count--, visit);
  }
  return none();
}

PyObject* end_zone(PyObject* self, PyObject* /*unused*/) {
  return leave_zone(self, nullptr, 0);
}

PyObject* add_to_zone(PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keys) {
  if (count != 0) return PyErr_Format(PyExc_TypeError, "add() takes only keyword arguments");
  const Zone& zone = zone_of(self);
  const Visit* const visit = zone.visit_count > 0 ? current_visit(zone) : nullptr;
  if (visit == nullptr || visit->id == 0 || keys == nullptr) return none();
  const Visit own = *visit;
  Arguments arguments;
  if (!arguments.take(keys, values)) return nullptr;
  if (!own.is_async) {
    skein_zone_args(own.id, arguments.get());
    return none();
  }
  // An async zone has its arguments from its begin alone, so these go to a mark that it leads to.
  Site* const site = site_in(PyEval_GetFrame(), zone.name);
  if (site == nullptr) return nullptr;
  skein_link(own.id, skein_mark(&site->site, Text(zone.name).get(), arguments.get()));
  return none();
}

PyObject* id_of_zone(PyObject* self, void* /*unused*/) {
  const Zone& zone = zone_of(self);
  const Visit* const visit = zone.visit_count > 0 ? current_visit(zone) : nullptr;
  return PyLong_FromUnsignedLongLong(visit != nullptr ? visit->id : 0);
}

PyObject* decorate(PyObject* self, PyObject* arguments, PyObject* keywords) {
  if (PyTuple_Size(arguments) != 1 || (keywords != nullptr && PyDict_Size(keywords) != 0))
    return PyErr_Format(PyExc_TypeError, "as a decorator, a zone takes one function");
  return call_helper("skein._functions", "decorate", self, PyTuple_GetItem(arguments, 0));
}

// A copy whose events have the place of that code. It is async if either this one or the flag is.
PyObject* for_function(PyObject* self, PyObject* arguments) {
  PyObject* code = nullptr;
  int is_async = 0;
  if (PyArg_ParseTuple(arguments, "Op", &code, &is_async) == 0) return nullptr;
  const Zone& zone = zone_of(self);
  Zone* const copy = new_zone(zone.name, zone.is_async || is_async != 0);
  if (copy == nullptr) return nullptr;
  copy->keys = Py_XNewRef(zone.keys);
  copy->values = Py_XNewRef(zone.values);
  copy->code = Py_NewRef(code);
  copy->batch = zone.batch;
  copy->is_mute = zone.is_mute;
  if (copy->values != nullptr) PyObject_GC_Track(copy);
  return &copy->head;
}

// With these two a decorator keeps the id itself, which is quicker for many calls at once.
PyObject* begin_call(PyObject* self, PyObject* /*unused*/) {
  const Zone& zone = zone_of(self);
  Visit visit{};
  if (skein_detail_recording() && !zone.is_mute && !begin_visit(zone, visit)) return nullptr;
  return PyLong_FromUnsignedLongLong(visit.id);
}

PyObject* end_call(PyObject* self, PyObject* number) {
  const skein_id id = PyLong_AsUnsignedLongLongMask(number);
  if (PyErr_Occurred() != nullptr) return nullptr;
  if (id != 0) end_visit(id, zone_of(self).is_async);
  return none();
}

// Tools that pickle a decorated function by value take its zone along, in another process.
PyObject* reduce_zone(PyObject* self, PyObject* /*unused*/) {
  const Zone& zone = zone_of(self);
  const Owned state(Py_BuildValue(
      "OiOOO", zone.name, zone.is_async ? 1 : 0, zone.keys != nullptr ? zone.keys : Py_None,
      zone.values != nullptr ? zone.values : Py_None, zone.code != nullptr ? zone.code : Py_None));
  return state ? call_helper("skein._functions", "recipe_for", state.get()) : nullptr;
}

template <bool is_async>
PyObject* make_zone(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                    PyObject* keys) {
  if (count == 1 && is_text(values[0])) [[likely]] {
    Owned zone(reinterpret_cast<PyObject*>(new_zone(values[0], is_async)));
    if (!zone || (keys != nullptr && !keep_arguments(zone_of(zone.get()), keys, values + 1)))
      return nullptr;
    return zone.release();
  }
  if (count != 1 || keys != nullptr || PyCallable_Check(values[0]) == 0)
    return PyErr_Format(PyExc_TypeError,
                        "a zone takes a str as its name, and then keyword arguments; as a "
                        "decorator, it goes below @property, @classmethod and their like");
  // A decorator without parentheses.
  const Owned name(call_helper("skein._functions", "name_of", values[0]));
  const Owned zone(name ? reinterpret_cast<PyObject*>(new_zone(name.get(), is_async)) : nullptr);
  return zone ? call_helper("skein._functions", "decorate", zone.get(), values[0]) : nullptr;
}

PyObject* make_batch_scope(PyObject* /*module*/, PyObject* number) {
  const skein_id batch = PyLong_AsUnsignedLongLongMask(number);
  const Owned name(PyErr_Occurred() == nullptr ? PyUnicode_InternFromString("batch") : nullptr);
  Zone* const zone = name ? new_zone(name.get(), false) : nullptr;
  if (zone == nullptr) return nullptr;
  zone->batch = batch;
  zone->is_mute = batch == 0;
  return &zone->head;
}

}  // namespace

bool add_zones(PyObject* module) {
  static std::array<PyMethodDef, 10> methods = {{
      {"__enter__", enter_zone, METH_NOARGS},
      {"__exit__", as_method(leave_zone), METH_FASTCALL},
      {"__reduce__", reduce_zone, METH_NOARGS},
      {"begin", enter_zone, METH_NOARGS, "begin($self, /)\n--\n\nBegins the zone, and returns it."},
      {"end", end_zone, METH_NOARGS, "end($self, /)\n--\n\nEnds the zone, if it is open."},
      {"add", as_method(add_to_zone), with_keywords,
       "add($self, /, **args)\n--\n\nGives the open zone more arguments."},
      {"_for_function", for_function, METH_VARARGS},
      {"_begin_call", begin_call, METH_NOARGS},
      {"_end_call", end_call, METH_O},
  }};
  static std::array<PyGetSetDef, 2> properties = {{
      {"id", id_of_zone, nullptr, "For link(), while it is open; 0 if it is not recorded."},
  }};
  std::array<PyType_Slot, 6> slots = {{
      {Py_tp_dealloc, reinterpret_cast<void*>(destroy_zone)},
      {Py_tp_traverse, reinterpret_cast<void*>(traverse_zone)},
      {Py_tp_call, reinterpret_cast<void*>(decorate)},
      {Py_tp_methods, methods.data()},
      {Py_tp_getset, properties.data()},
  }};
  PyType_Spec spec = {"skein.Zone", sizeof(Zone), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION |
                          Py_TPFLAGS_IMMUTABLETYPE,
                      slots.data()};
  static std::array<PyMethodDef, 4> functions = {{
      {"zone", as_method(make_zone<false>), with_keywords,
       "zone($module, name, /, **args)\n--\n\n"
       "A named stretch of time on one thread, for `with` or as a decorator."},
      {"async_zone", as_method(make_zone<true>), with_keywords,
       "async_zone($module, name, /, **args)\n--\n\n"
       "A zone that may overlap others, and end on any thread."},
      {"batch_scope", make_batch_scope, METH_O},
  }};
  suspension_rules = PyImport_ImportModule("skein._suspension");
  if (suspension_rules == nullptr) return false;
  zone_type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
  return zone_type != nullptr && PyModule_AddType(module, zone_type) == 0 &&
         PyModule_AddFunctions(module, functions.data()) == 0;
}

}  // namespace skein::python
