// One member of some rows, as its smallest value and the rest in as few bits as the largest needs.
// It takes no branch to read.
#pragma once

#include <array>
#include <span>

#include "base/bytes.hpp"
#include "base/text_buffer.hpp"

namespace skein {

// The fewer the rows, the less one large value costs.
constexpr size_t most_packed = 128;
// So that the last value can be read as a whole word, this many bytes must follow a column.
constexpr size_t packed_slack = 8;
// A wider value might lie across nine bytes, and so takes a whole word.
constexpr int widest_packed = 56;

// value_of(row) is called once for each row, in order.
template <class Row>
void pack_column(std::span<const Row> rows, TextBuffer& out, auto&& value_of) {
  std::array<uint64_t, most_packed> room;
  const std::span values = std::span(room).first(rows.size());
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    values[i] = value_of(rows[i]);
    least = std::min(least, values[i]);
    most = std::max(most, values[i]);
  }
  const int needed = 64 - std::countl_zero(most - least);
  const int width = needed > widest_packed ? 64 : needed;
  char* next = put_varint(out.room(longest_varint + 1 + sizeof room + packed_slack), least);
  *next++ = static_cast<char>(width);
  uint64_t word = 0;
  int bits = 0;
  for (const uint64_t value : values.first(width == 0 ? 0 : values.size())) {
    word |= (value - least) << bits;
    std::memcpy(next, &word, sizeof word);
    bits += width;
    next += bits / 8;
    word = bits == 64 ? 0 : word >> (bits & ~7);
    bits &= 7;
  }
  out.advance_to(next + (bits > 0 ? 1 : 0));
}

// Calls set(row, value) for each row, in order. Throws Malformed.
template <class Row>
void unpack_column(ByteReader& in, std::span<Row> rows, auto&& set) {
  const uint64_t least = in.varint();
  const size_t width = in.plain<uint8_t>();
  if (width > 64) throw Malformed("a column is too wide");
  if (width == 0) {
    for (Row& row : rows) set(row, least);
    return;
  }
  const uint64_t mask = UINT64_MAX >> (64 - width);
  const char* bytes = in.take((rows.size() * width + 7) / 8).data();
  size_t bit = 0;
  for (Row& row : rows) {
    uint64_t word = 0;
    std::memcpy(&word, bytes + bit / 8, sizeof word);
    set(row, least + (word >> bit % 8 & mask));
    bit += width;
  }
}

inline void skip_column(ByteReader& in, size_t rows) {
  in.varint();
  in.take((rows * in.plain<uint8_t>() + 7) / 8);
}

}  // namespace skein
