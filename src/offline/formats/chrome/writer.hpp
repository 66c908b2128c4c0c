// Writes Chrome trace JSON as it comes; docs/formats/chrome.md describes the result.
#pragma once

#include <memory>

#include "base/output.hpp"
#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::chrome {

// The sink's finish() commits the output.
std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& options);

}  // namespace skein::chrome
