#pragma once

#include "base/error.hpp"
#include "formats/input.hpp"

namespace skein::io {

// For an input that no reader takes: says what it is, if that can be told, or else how it begins.
Error unknown_format(const Input& input);

}  // namespace skein::io
