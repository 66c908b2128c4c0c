// Reads a .skein file, along with its live buffers if it still has them.
#pragma once

#include <memory>

#include "base/file.hpp"
#include "model/stream.hpp"

namespace skein::store {

// Shows the trace as it is now, even if it goes on growing. Damage gives findings, not errors.
// Several threads may read it at once.
std::unique_ptr<Source> open_source(File file);

// A whole trace that this process has written into that part of a file.
std::unique_ptr<Source> open_part(std::shared_ptr<const File> file, uint64_t start, uint64_t end);

}  // namespace skein::store
