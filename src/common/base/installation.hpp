#pragma once

#include <filesystem>

namespace skein {

// The folder that holds Skein's bin/, lib/ and share/: the one above the program or the library
// that this code is part of.
std::filesystem::path installation();

}  // namespace skein
