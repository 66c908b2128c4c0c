// Reads a text file line by line, however its lines end.
#pragma once

#include <functional>

#include "formats/input.hpp"

namespace skein {

// Lines count from 1. `expected` says what the file should be, for the error about too long a line.
void for_each_line(const Input& input, std::string_view expected,
                   const std::function<void(std::string_view line, uint64_t number)>& visit);

// Without white space at either end, or a byte order mark.
std::string_view without_margins(std::string_view text);

}  // namespace skein
