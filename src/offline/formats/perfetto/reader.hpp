// Reads the track events of a Perfetto trace; docs/formats/formats.md says what becomes what.
#pragma once

#include <memory>

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::perfetto {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::perfetto
