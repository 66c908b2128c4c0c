#pragma once

#include <string>
#include <string_view>

namespace skein {

// A kernel's or function's name as its source has it, without the ".kd" of AMD's descriptors. A
// name that is not mangled stays as it is.
std::string demangled(std::string_view symbol);

}  // namespace skein
