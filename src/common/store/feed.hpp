// Reads a .skein file, along with its live buffers if it still has them.
#pragma once

#include <memory>

#include "base/file.hpp"
#include "model/stream.hpp"

namespace skein::store {

// Shows the trace as it is now, even if it goes on growing. Damage gives findings, not errors.
// Several threads may read it at once.
std::unique_ptr<Feed> open_feed(File file);

}  // namespace skein::store
