// Reads the JSON of rocprofv3, which holds the same records as its rocpd.
#pragma once

#include <memory>

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::rocprofv3 {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::rocprofv3
