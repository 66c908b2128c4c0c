// A cell as bytes, for rows that wait on disk.
#pragma once

#include "base/bytes.hpp"
#include "base/text_buffer.hpp"
#include "tables/cell.hpp"

namespace skein::index {

inline void append_cell(TextBuffer& out, const tables::Cell& cell) {
  const auto* text = std::get_if<std::string_view>(&cell);
  char* next = out.room(1 + longest_varint);
  *next++ = static_cast<char>(cell.index());
  if (const auto* integer = std::get_if<int64_t>(&cell)) next = put_varint(next, zigzag(*integer));
  if (text != nullptr) next = put_varint(next, text->size());
  out.advance_to(next);
  if (text != nullptr) out += *text;
  if (const auto* real = std::get_if<double>(&cell)) out += bytes_of(*real);
}

inline tables::Cell take_cell(ByteReader& in) {
  using tables::Cell;
  const auto type = in.plain<uint8_t>();
  if (type == Cell(int64_t{}).index()) return static_cast<int64_t>(unzigzag(in.varint()));
  if (type == Cell(0.0).index()) return in.plain<double>();
  return type == Cell().index() ? Cell() : in.sized();
}

}  // namespace skein::index
