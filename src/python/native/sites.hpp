// The places in Python's code that record events, as libskein's sites.
#pragma once

#include "python/native/python.hpp"

namespace skein::python {

// Whether other code may run on the thread before a zone that begins at some place ends, so that
// the zone has to be async. `skein._suspension` works it out, and has the same numbers.
enum class Suspension : uint8_t { never, possible, ask_callers, not_known_yet };

struct Site {
  skein_site site;
  PyObject* code;
  long instruction;  // the offset in that code; -1 stands for the whole function
  PyObject* name;    // the first that was used here
  PyObject* texts;   // owns what `site` points into
  Suspension suspension;

  // For libskein's `name`: whether it may take that of the site.
  [[nodiscard]] bool is_called(PyObject* other) const {
    return other == name || PyUnicode_Compare(other, name) == 0;
  }
};

// These come from a cache of fixed size. A site is valid only until Python code runs again. Null
// with an exception.

// `frame` is the one that runs, and may be null.
Site* site_in(PyFrameObject* frame, PyObject* name);
// `code` is a code object, or None.
Site* site_of_function(PyObject* code, PyObject* name);

}  // namespace skein::python
