// Demangles Rust's symbols. The C++ library knows neither of Rust's two schemes, and libiberty is
// only a static library, under the GPL and LGPL.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skein::symbols {

// Its hashes are left out, so that a function has one name in every build. None if it is not
// Rust's.
std::optional<std::string> rust_name(std::string_view symbol);

// A function's name as its source has it, in Rust or C++. A symbol that cannot be read stays as it
// is.
std::string source_name(std::string_view symbol);

}  // namespace skein::symbols
