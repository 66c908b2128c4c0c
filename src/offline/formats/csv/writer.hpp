#pragma once

#include <memory>

#include "base/output.hpp"
#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::csv {

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& options);

}  // namespace skein::csv
