#include "view/lanes/page_codec.hpp"

#include <utility>

namespace skein::view {

void encode_page(std::span<const Item> items, TextBuffer& out) {
  uint64_t reached = items[0].start;
  out += bytes_of(reached);
  pack_column(items, out, [](const Item& item) { return item.duration; });
  pack_column(items, out, [&](const Item& item) {
    return zigzag(item.start - std::exchange(reached, item.end()));
  });
  pack_column(items, out, [](const Item& item) {
    return item.label << 2 | (item.is_recursive ? 2 : 0) | (item.unfinished ? 1 : 0);
  });
  pack_column(items, out, [](const Item& item) { return item.extra; });
  pack_column(items, out, [](const Item& item) { return item.details; });
}

void decode_page(std::string_view bytes, std::span<Item> items) {
  ByteReader in(bytes);
  auto reached = in.plain<uint64_t>();
  unpack_column(in, items,
                [](Item& item, uint64_t value) { item.duration = static_cast<Nanos>(value); });
  unpack_column(in, items, [&](Item& item, uint64_t value) {
    reached += unzigzag(value);
    item.start = static_cast<Nanos>(reached);
    reached += item.duration;
  });
  unpack_column(in, items, [](Item& item, uint64_t value) {
    item.label = value >> 2;
    item.is_recursive = (value & 2) != 0;
    item.unfinished = (value & 1) != 0;
  });
  unpack_column(in, items, [](Item& item, uint64_t value) { item.extra = value; });
  unpack_column(in, items, [](Item& item, uint64_t value) { item.details = value; });
}

}  // namespace skein::view
