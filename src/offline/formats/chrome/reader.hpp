// Reads Chrome trace JSON; docs/formats/formats.md says what becomes what.
#pragma once

#include <memory>

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::chrome {

// Any JSON. That it holds no trace shows only in reading it, and is then an Error.
bool recognises(const Input& input);
bool has_trace_events(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::chrome
