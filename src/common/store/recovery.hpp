// Reads what a recording's live buffers hold beyond its file.
#pragma once

#include <cstdint>
#include <optional>

#include "base/file.hpp"

namespace skein::store {

struct Recovered {
  uint64_t trace_size;  // the part of the trace that `blocks` continue
  File blocks;          // a temporary file, without a header
  std::string folder;   // of the buffers
};

// Does what the collector would have done next, and then ends the session, but changes neither the
// trace nor the buffers. The collector and the program may be running. Nothing if no buffers exist.
std::optional<Recovered> recover(const File& trace);

}  // namespace skein::store
