// A portion as bytes, with its derived members. It is built for speed, where a .skein file is built
// for size and for lasting.
#pragma once

#include "base/text_buffer.hpp"
#include "tables/portion.hpp"

namespace skein::index {

void encode_portion(const tables::Portion& portion, TextBuffer& out);

// Adds its rows to the parcel, whose texts then point into the bytes.
void decode_portion(size_t kind, std::string_view bytes, Parcel& parcel,
                    bool wants_zone_args = true);

}  // namespace skein::index
