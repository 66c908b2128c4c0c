// Writes down a timeline, with all that has been derived for it.
#pragma once

#include "base/output.hpp"
#include "model/stream.hpp"

namespace skein::index {

std::unique_ptr<Sink> make_derived_writer(std::unique_ptr<Output> output);

}  // namespace skein::index
