// Writes Perfetto's track events; docs/formats/perfetto.md describes the result.
#pragma once

#include <memory>

#include "base/output.hpp"
#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::perfetto {

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& options);

}  // namespace skein::perfetto
