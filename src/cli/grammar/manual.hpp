// The manual page, made from the same definitions as --help.
#pragma once

#include <CLI/CLI.hpp>

namespace skein::cli {

// In roff, with the man macros.
std::string manual_page(const CLI::App& root);

}  // namespace skein::cli
