// Opens a path for the readers.
#pragma once

#include "formats/input.hpp"

namespace skein::io {

// "-" is standard input. Throws an Error.
Input open_input(const std::string& path, const std::function<void(double done)>& progress);

}  // namespace skein::io
