#include "view/index/page_codec.hpp"

#include <array>
#include <utility>

#include "base/bytes.hpp"

namespace skein::view {
namespace {

void put_column(std::span<const Item> items, TextBuffer& out, auto&& value_of) {
  std::array<uint64_t, page_items> values;
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    values[i] = value_of(items[i]);
    least = std::min(least, values[i]);
    most = std::max(most, values[i]);
  }
  const auto width = static_cast<uint8_t>((std::bit_width(most - least) + 7) / 8);
  out += bytes_of(least);
  out += bytes_of(width);
  if (width == 0) return;
  char* next = out.room(items.size() * width + sizeof(uint64_t));
  for (size_t i = 0; i < items.size(); ++i, next += width) {
    const uint64_t rest = values[i] - least;
    std::memcpy(next, &rest, sizeof rest);
  }
  out.advance_to(next);
}

void get_column(ByteReader& in, std::span<Item> items, auto&& set) {
  const auto least = in.plain<uint64_t>();
  const size_t width = in.plain<uint8_t>();
  if (width > sizeof(uint64_t)) throw Malformed("a column is too wide");
  const uint64_t mask = width == 0 ? 0 : UINT64_MAX >> (64 - 8 * width);
  const char* next = in.take(items.size() * width).data();
  for (Item& item : items) {
    uint64_t word = 0;
    std::memcpy(&word, next, sizeof word);
    set(item, least + (word & mask));
    next += width;
  }
}

}  // namespace

void encode_page(std::span<const Item> items, TextBuffer& out) {
  uint64_t reached = items[0].start;
  out += bytes_of(reached);
  put_column(items, out, [](const Item& item) { return item.duration; });
  put_column(items, out, [&](const Item& item) {
    return zigzag(item.start - std::exchange(reached, item.end()));
  });
  put_column(items, out, [](const Item& item) {
    return item.site << 2 | (item.is_recursive ? 2 : 0) | (item.unfinished ? 1 : 0);
  });
  put_column(items, out, [](const Item& item) { return item.extra; });
  put_column(items, out, [](const Item& item) { return item.details; });
}

void decode_page(std::string_view bytes, std::span<Item> items) {
  ByteReader in(bytes);
  auto reached = in.plain<uint64_t>();
  get_column(in, items,
             [](Item& item, uint64_t value) { item.duration = static_cast<Nanos>(value); });
  get_column(in, items, [&](Item& item, uint64_t value) {
    reached += unzigzag(value);
    item.start = static_cast<Nanos>(reached);
    reached += item.duration;
  });
  get_column(in, items, [](Item& item, uint64_t value) {
    item.site = value >> 2;
    item.is_recursive = (value & 2) != 0;
    item.unfinished = (value & 1) != 0;
  });
  get_column(in, items, [](Item& item, uint64_t value) { item.extra = value; });
  get_column(in, items, [](Item& item, uint64_t value) { item.details = value; });
}

}  // namespace skein::view
