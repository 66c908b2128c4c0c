// A .nsys-rep or .qdrep, whose format is private. nsys exports it to a temporary file.
#pragma once

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::nsight {

bool is_report(const Input& input);
std::unique_ptr<Feed> open_report(const Input& input);

}  // namespace skein::nsight
