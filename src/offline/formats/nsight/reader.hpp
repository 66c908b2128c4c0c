// Reads the SQLite export of Nsight Systems, in any version of its schema.
#pragma once

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::nsight {

bool is_export(const Input& input);
std::unique_ptr<Feed> open_export(const Input& input);

}  // namespace skein::nsight
