#pragma once

#include <string>

#include "model/entities.hpp"

namespace skein::ctf {

// The text of the file `metadata`. It holds no name from the trace. `clock_offset` is the Unix time
// at which timestamps are zero.
std::string metadata_text(Nanos clock_offset);

// Whether such a text is Skein's.
bool is_own_metadata(std::string_view text);

}  // namespace skein::ctf
