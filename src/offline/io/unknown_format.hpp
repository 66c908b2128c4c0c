#pragma once

#include <span>

#include "base/error.hpp"
#include "formats/format.hpp"

namespace skein::io {

// For an input that no reader takes: says what it is, if that can be told, or else how it begins.
Error unknown_format(const Input& input, std::span<const Format> formats);

}  // namespace skein::io
