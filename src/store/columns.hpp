// A table of rows as one column of bytes for each field. docs/file-format.md is the specification.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/bytes.hpp"
#include "base/tuple.hpp"
#include "model/field_codec.hpp"

namespace skein::store {

class ColumnWriter {
 public:
  void small(uint64_t value) { append_varint(bytes_, value); }
  void number(uint64_t value);
  // The text must outlive the writer.
  void text(std::string_view text);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string bytes_;
  uint64_t previous_ = 0;
  std::unordered_map<std::string_view, uint64_t> known_;
};

class ColumnReader {
 public:
  ColumnReader(std::string_view bytes, Arena& arena) : reader_(bytes), arena_(arena) {}

  uint64_t small() { return reader_.varint(); }
  uint64_t number() { return previous_ += unzigzag(reader_.varint()); }
  std::string_view text();

  [[nodiscard]] size_t bytes_left() const { return reader_.bytes_left(); }

 private:
  ByteReader reader_;
  Arena& arena_;
  uint64_t previous_ = 0;
  std::vector<std::string_view> known_;
};

// Far above what any writer puts in a block; it bounds what a reader allocates for a bad one.
constexpr uint64_t max_rows = 1 << 20;

// A row's own fields, unless it is a single field.
auto fields_of(auto& row) {
  if constexpr (requires { row.fields(row); }) {
    return row.fields(row);
  } else {
    return std::tie(row);
  }
}

template <class Row>
std::string encode_table(const std::vector<Row>& rows) {
  std::vector<ColumnWriter> columns(std::tuple_size_v<decltype(fields_of(rows[0]))>);
  for (const Row& row : rows) {
    auto column = columns.begin();
    for_each(fields_of(row), [&](const auto& field) { put_field(*column++, field); });
  }
  std::string bytes;
  append_varint(bytes, rows.size());
  for (const ColumnWriter& column : columns) append_sized(bytes, column.bytes());
  return bytes;
}

// Fields that the writer did not have keep their defaults, and columns past ours are ignored.
template <class Row>
void decode_table(std::string_view bytes, Arena& arena, std::vector<Row>& rows) {
  ByteReader reader(bytes);
  const uint64_t count = reader.varint();
  if (count > std::min<uint64_t>(bytes.size(), max_rows)) throw Malformed("too many rows");
  std::vector<ColumnReader> columns;
  while (!reader.at_end() && columns.size() < std::tuple_size_v<decltype(fields_of(rows[0]))>) {
    columns.emplace_back(reader.sized(), arena);
  }
  rows.assign(count, Row{});
  for (Row& row : rows) {
    auto column = columns.begin();
    for_each(fields_of(row), [&](auto& field) {
      if (column != columns.end()) get_field(*column++, arena, field);
    });
  }
}

}  // namespace skein::store
