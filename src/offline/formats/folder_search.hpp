// For formats whose tool writes a folder.
#pragma once

#include <filesystem>
#include <vector>

#include "formats/input.hpp"

namespace skein {

// The files with this ending, up to eight levels below the input, sorted. None if it is no folder.
std::vector<std::filesystem::path> files_in(const Input& input, std::string_view ending);

}  // namespace skein
