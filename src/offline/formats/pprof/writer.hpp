// Writes sums by call stack in pprof's format.
#pragma once

#include <memory>

#include "base/output.hpp"
#include "model/stream.hpp"

namespace skein::pprof {

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output);

}  // namespace skein::pprof
