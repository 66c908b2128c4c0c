// Writes requests as Triton does, for its trace_summary.py and other tools that read its files.
#pragma once

#include <memory>

#include "base/output.hpp"
#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::triton {

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& options);

}  // namespace skein::triton
