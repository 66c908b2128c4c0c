// A table of rows as one column of bytes for each field. docs/internals/file-format.md is the
// specification.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "base/text_buffer.hpp"
#include "base/tuple.hpp"
#include "model/field_codec.hpp"

namespace skein::store {

// The collector spends most of its time here, unless the program records only zones.
class ColumnWriter {
 public:
  void small(uint64_t value) { bytes_.advance_to(put(bytes_.room(longest_varint), value)); }
  void number(uint64_t value) { small(zigzag(value - std::exchange(previous_, value))); }
  // The same as either for field(row) of each row, with its state in registers.
  template <class Row>
  void integers(std::span<const Row> rows, auto&& field) {
    constexpr bool is_small = sizeof field(rows[0]) == 1;
    char* out = bytes_.room(rows.size() * longest_varint);
    uint64_t previous = previous_;
    for (const Row& row : rows) {
      const auto value = static_cast<uint64_t>(field(row));
      out = put(out, is_small ? value : zigzag(value - std::exchange(previous, value)));
    }
    previous_ = previous;
    bytes_.advance_to(out);
  }
  void zeros(size_t count) { bytes_.advance_to(std::fill_n(bytes_.room(count), count, 0)); }
  void hash(uint64_t value) {
    if (value == 0) return small(0);
    const auto& [recent, code] = recent_hashes_[value >> 56];
    recent == value ? small(code) : look_up(value);
  }
  // The text must outlive the writer.
  void text(std::string_view text) {
    const uint64_t code = recent_code(text);
    code != not_recent ? small(code) : look_up(text);
  }
  template <class Row>
  void texts(std::span<const Row> rows, auto&& field) {
    char* out = bytes_.room(rows.size() * longest_varint);
    for (const Row& row : rows) {
      if (const uint64_t code = recent_code(field(row)); code != not_recent) {
        out = put(out, code);
        continue;
      }
      bytes_.advance_to(out);
      look_up(field(row));
      out = bytes_.room(rows.size() * longest_varint);
    }
    bytes_.advance_to(out);
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_.text(); }

 private:
  struct Known {
    std::string_view text;
    uint64_t code = 0;
  };

  static constexpr uint64_t not_recent = UINT64_MAX;

  static char* put(char* out, uint64_t value) {
    if (value < 0x80) [[likely]]
      return *out = static_cast<char>(value), out + 1;
    return value >> 56 != 0 ? put_random(out, value) : put_varint(out, value);
  }
  // Nine bytes or ten, with no branch: which of the two a random id takes cannot be predicted.
  static char* put_random(char* out, uint64_t value) {
    uint64_t spread = (value & 0xfffffff) | (value << 4 & 0x0fffffff'00000000);
    spread = (spread & 0x00003fff'00003fff) | (spread << 2 & 0x3fff0000'3fff0000);
    spread = (spread & 0x007f007f'007f007f) | (spread << 1 & 0x7f007f00'7f007f00);
    spread |= 0x80808080'80808080;
    std::memcpy(out, &spread, sizeof spread);
    out[8] = static_cast<char>(value >> 56);
    out[9] = 1;
    return out + 9 + (value >> 63);
  }
  [[nodiscard]] uint64_t recent_code(std::string_view text) const {
    if (text.empty()) return 0;
    const Known& recent = recent_[place_of(text)];
    const bool is_same = recent.text.data() == text.data() && recent.text.size() == text.size();
    return is_same ? recent.code : not_recent;
  }
  static size_t place_of(std::string_view text) {
    return reinterpret_cast<uintptr_t>(text.data()) * 0x9e3779b97f4a7c15 >> 58;
  }
  void look_up(std::string_view text);
  void look_up(uint64_t hash);

  TextBuffer bytes_;
  uint64_t previous_ = 0;
  Known last_;
  std::array<Known, 64> recent_{};  // by address, since most texts are shared
  std::unordered_map<std::string_view, uint64_t> known_;
  std::array<std::pair<uint64_t, uint64_t>, 256> recent_hashes_{};
  std::unordered_map<uint64_t, uint64_t> known_hashes_;
};

class ColumnReader {
 public:
  ColumnReader(std::string_view bytes, Arena& arena) : reader_(bytes), arena_(arena) {}

  uint64_t small() { return reader_.varint(); }
  uint64_t number() { return previous_ += unzigzag(reader_.varint()); }
  uint64_t hash();
  std::string_view text();

  [[nodiscard]] size_t bytes_left() const { return reader_.bytes_left(); }

 private:
  ByteReader reader_;
  Arena& arena_;
  uint64_t previous_ = 0;
  std::vector<std::string_view> known_;
  std::vector<uint64_t> known_hashes_;
};

// Far above what any writer puts in a block; it bounds what a reader allocates for a bad one.
constexpr uint64_t max_rows = 1 << 20;

std::string joined(size_t rows, const std::vector<ColumnWriter>& columns);

// A row's own fields, unless it is a single field.
auto fields_of(auto& row) {
  if constexpr (requires { row.fields(row); }) {
    return row.fields(row);
  } else {
    return std::tie(row);
  }
}

template <size_t index, class Row>
void encode_column(std::span<const Row> rows, ColumnWriter& column) {
  const auto field = [](const Row& row) -> auto& {
    return std::get<index>(fields_of(row));
  };
  using Field = std::decay_t<decltype(field(rows[0]))>;
  if constexpr (std::is_integral_v<Field> || (std::is_enum_v<Field> && sizeof(Field) == 1)) {
    column.integers(rows, field);
  } else if constexpr (std::is_same_v<Field, std::string_view>) {
    column.texts(rows, field);
  } else {
    if constexpr (std::is_same_v<Field, Args>) {
      if (std::ranges::all_of(rows, &Args::empty, field)) return column.zeros(rows.size());
    }
    for (const Row& row : rows) put_field(column, field(row));
  }
}

template <class Row>
[[gnu::flatten]] std::string encode_table(const std::vector<Row>& rows) {
  constexpr size_t count = std::tuple_size_v<decltype(fields_of(rows[0]))>;
  constexpr size_t rows_in_cache = 128;
  std::vector<ColumnWriter> columns(count);
  for (size_t first = 0; first < rows.size(); first += rows_in_cache) {
    const auto part = std::span(rows).subspan(first, std::min(rows_in_cache, rows.size() - first));
    [&]<size_t... index>(std::index_sequence<index...>) {
      (encode_column<index>(part, columns[index]), ...);
    }
    (std::make_index_sequence<count>());
  }
  return joined(rows.size(), columns);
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
