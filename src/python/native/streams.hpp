// What `skein arrow` prints, as streams of Arrow's C interface.
#pragma once

#include "offline/api/arrow_abi.hpp"

namespace skein::python {

// Of the capsule that holds an ArrowArrayStream, as Arrow's PyCapsule interface fixes it.
constexpr const char* stream_capsule = "arrow_array_stream";

}  // namespace skein::python
