// Undoes what may have been done to a file of any format. The result is a temporary file.
#pragma once

#include "formats/input.hpp"
#include "model/findings.hpp"

namespace skein::io {

// Each returns false, and does nothing, if the input is not of that kind.
bool decompress(Input& input, uint64_t original_size);
bool convert_to_utf8(Input& input);

}  // namespace skein::io
