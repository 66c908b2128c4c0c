// Keeps events from counting twice when a trace is named together with a copy, an export or a part.
#pragma once

#include <span>
#include <string>

#include "model/stream.hpp"

namespace skein::io {

// Leaves out each feed whose events are all in another, with a finding. Throws an Error for two
// that share only some. There is a path for each feed.
Feeds without_copies(Feeds feeds, std::span<const std::string> paths);

}  // namespace skein::io
