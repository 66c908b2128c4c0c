// A foreign file as its reader delivers it, so that it need not be parsed again.
#pragma once

#include "index/part.hpp"
#include "model/stream.hpp"

namespace skein::index {

// Writes down both of its readings, parcel by parcel.
void convert(Feed& feed, Output& output, const std::function<void(double done)>& progress);

// Repeats those readings exactly. It calls `open` for each, and holds no file in between.
std::unique_ptr<Feed> converted_feed(std::function<std::shared_ptr<Part>()> open);

}  // namespace skein::index
