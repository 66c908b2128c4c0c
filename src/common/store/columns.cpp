#include "store/columns.hpp"

namespace skein::store {

void ColumnWriter::look_up(std::string_view text) {
  bool is_new = false;
  if (text != last_.text) {
    const auto [place, was_added] = known_.try_emplace(text, known_.size() + 2);
    last_ = {text, place->second};
    is_new = was_added;
  }
  recent_[place_of(text)] = {text, last_.code};
  if (!is_new) return small(last_.code);
  small(1);
  small(text.size());
  bytes_ += text;
}

void ColumnWriter::look_up(uint64_t hash) {
  const auto [place, is_new] = known_hashes_.try_emplace(hash, known_hashes_.size() + 2);
  recent_hashes_[hash >> 56] = *place;
  small(is_new ? 1 : place->second);
  if (is_new) bytes_ += bytes_of(hash);
}

std::string joined(size_t rows, const std::vector<ColumnWriter>& columns) {
  std::string bytes;
  append_varint(bytes, rows);
  for (const ColumnWriter& column : columns) append_sized(bytes, column.bytes());
  return bytes;
}

uint64_t ColumnReader::hash() {
  const uint64_t code = small();
  if (code == 0) return 0;
  if (code == 1) return known_hashes_.emplace_back(reader_.plain<uint64_t>());
  if (code - 2 >= known_hashes_.size()) throw Malformed("a hash that was never given");
  return known_hashes_[code - 2];
}

std::string_view ColumnReader::text() {
  const uint64_t code = small();
  if (code == 0) return {};
  if (code == 1) return known_.emplace_back(arena_.copy(reader_.sized()));
  if (code - 2 >= known_.size()) throw Malformed("a text that was never given");
  return known_[code - 2];
}

}  // namespace skein::store
