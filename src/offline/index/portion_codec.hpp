// A portion as bytes, with its derived members. It is built for speed, where a .skein file is built
// for size and for lasting.
#pragma once

#include "base/text_buffer.hpp"
#include "tables/portion.hpp"

namespace skein::index {

void encode_portion(const tables::Portion& portion, TextBuffer& out);

// The members of zones that a reader may do without, and so save the time of decoding them.
enum ZoneMembers : uint8_t {
  zone_ids = 1,
  zone_starts = 2,
  zone_durations = 4,
  zone_nesting = 8,  // self time, parent and depth; it needs the ids
  zone_args = 16,
  all_zone_members = 31
};

// Adds its rows to the parcel, whose texts then point into the bytes.
void decode_portion(size_t kind, std::string_view bytes, Parcel& parcel,
                    unsigned members = all_zone_members);

}  // namespace skein::index
