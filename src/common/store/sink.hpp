// Writes a timeline as a .skein file.
#pragma once

#include <memory>

#include "base/output.hpp"
#include "model/stream.hpp"

namespace skein::store {

std::unique_ptr<Sink> make_sink(std::unique_ptr<Output> output);

}  // namespace skein::store
