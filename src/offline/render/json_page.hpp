// A page for the viewer: a list of parts, which web/src/api.ts describes.
#pragma once

#include <functional>

#include "render/page.hpp"

namespace skein::render {

// The times of leads count from `origin`.
std::string json_page(Nanos origin, const std::function<void(Page& page)>& write);

}  // namespace skein::render
