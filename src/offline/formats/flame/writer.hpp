#pragma once

#include <memory>

#include "base/output.hpp"
#include "formats/options.hpp"
#include "model/stream.hpp"

namespace skein::flame {

std::unique_ptr<Sink> make_folded_writer(std::unique_ptr<Output> output,
                                         const WriteOptions& options);
std::unique_ptr<Sink> make_svg_writer(std::unique_ptr<Output> output, const WriteOptions& options);

}  // namespace skein::flame
