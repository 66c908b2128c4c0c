// The grammar of the command line.
#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace skein::cli {

// Without the program's own name. Throws an Error.
Command parse_arguments(std::vector<std::string> words);

}  // namespace skein::cli
