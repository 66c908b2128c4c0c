// What is done to every feed as it is read, whatever its format.
#pragma once

#include "model/stream.hpp"

namespace skein::io {

// Masks the secrets in command lines. Of a foreign feed it also masks those in names and
// arguments, and keeps one value of a key that an event has twice.
std::unique_ptr<Feed> sanitised(std::unique_ptr<Feed> feed, bool is_foreign);

// For a feed whose parcels own their texts; see read_ahead().
std::unique_ptr<Feed> on_another_thread(std::unique_ptr<Feed> feed);

std::unique_ptr<Feed> with_findings(std::unique_ptr<Feed> feed, Findings findings);

}  // namespace skein::io
