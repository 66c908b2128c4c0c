// Keeps indexes from one run of the viewer to the next.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/timeline.hpp"

namespace skein::view {

// Where the index of these traces is, or is to be. The name changes with the files, the selection
// and this program. None if one is not a plain file, or there is no folder to write to.
std::optional<std::string> cache_path(const std::vector<std::string>& traces,
                                      const timeline::Selection& selection);

// Notes that it was used, and removes others that are old or take too much room.
void tidy_cache(const std::string& used);

}  // namespace skein::view
