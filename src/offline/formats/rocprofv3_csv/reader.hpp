// Reads what rocprofv3 writes as CSV: one of its files, or their folder.
#pragma once

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::rocprofv3_csv {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::rocprofv3_csv
