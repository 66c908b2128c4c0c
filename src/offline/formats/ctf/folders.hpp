// Where the CTF traces of an input lie.
#pragma once

#include <string>
#include <vector>

#include "formats/input.hpp"

namespace skein::ctf {

// The folders at or under the path that have a file `metadata`, sorted. The path may also name such
// a file.
std::vector<std::string> trace_folders(const Input& input);

// The start of a folder's metadata.
std::string metadata_head(const std::string& folder);

}  // namespace skein::ctf
