// What Skein reads and writes of rocpd's JSON columns.
#pragma once

#include <string>

#include "base/arena.hpp"
#include "model/events.hpp"

namespace skein::rocpd {

// That member of an object, if it is a text.
std::optional<std::string_view> text_in(std::string_view json, std::string_view key, Arena& arena);

// {"message": text}
std::string message_json(std::string_view text);
inline std::optional<std::string_view> message_in(std::string_view extdata, Arena& arena) {
  return text_in(extdata, "message", arena);
}

// The text itself if it is JSON, or else as a message. AMD's views fail on anything but JSON.
std::string_view as_json(std::string_view text, Arena& arena);

// The function, file and line of a site, as line_info.
std::string line_info_json(const Site& site);
// Fills them in from the first entry that has any.
void read_line_info(std::string_view json, Site& site, Arena& arena);

}  // namespace skein::rocpd
