// SQLite files as feeds: rocpd, and the older .rpd of rocmProfileData.
#pragma once

#include <memory>

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::rocpd {

// Any SQLite file. One with other tables is an Error that names them.
bool recognises(const Input& input);
bool has_known_tables(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::rocpd
