// Fits printable text into a number of terminal columns.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skein::render {

size_t display_width(std::string_view text);

// With "..." in place of the middle.
std::string shorten(std::string_view text, size_t width);

// The same, except that names which would come out alike keep the part where they differ.
std::vector<std::string> shorten_apart(std::span<const std::string> names, size_t width);

// Lines of at most `width`, broken at spaces.
std::vector<std::string> wrap(std::string_view text, size_t width);

}  // namespace skein::render
