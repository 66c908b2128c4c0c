// The entry point of the module `skein._native`.
#include "python/native/python.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): Python fixes the name
PyMODINIT_FUNC PyInit__native() {
  using namespace skein::python;
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "skein._native", nullptr, -1};
  Owned module(PyModule_Create(&definition));
  if (!module) return nullptr;
  for (const auto add :
       {add_zones, add_events, add_requests, add_sessions, add_streams, add_rows}) {
    if (!add(module.get())) return nullptr;
  }
  return module.release();
}
