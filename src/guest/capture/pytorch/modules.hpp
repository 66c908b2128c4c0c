// Turns each call of an nn.Module into a zone.
#pragma once

#include "capture/pytorch/abi.hpp"

namespace skein::pytorch {

// `call` is the Python function Module.__call__, and `header_size` that of a bare Python object.
// Hold the GIL. False, with nothing changed, if it is not a plain function.
bool observe_modules(PyObject* call, size_t header_size);

}  // namespace skein::pytorch
