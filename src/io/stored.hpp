#pragma once

#include "formats/input.hpp"
#include "timeline/timeline.hpp"

namespace skein::io {

// As open_trace(), but another format is first converted to a temporary .skein file. That is quick
// to read again, and several threads can read it at once.
std::unique_ptr<Source> open_stored(Input input);

}  // namespace skein::io
