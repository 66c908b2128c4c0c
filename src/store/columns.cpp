#include "store/columns.hpp"

namespace skein::store {

void ColumnWriter::number(uint64_t value) {
  small(zigzag(value - previous_));
  previous_ = value;
}

void ColumnWriter::text(std::string_view text) {
  if (text.empty()) return small(0);
  const auto [place, is_new] = known_.try_emplace(text, known_.size() + 2);
  small(is_new ? 1 : place->second);
  if (is_new) append_sized(bytes_, text);
}

std::string_view ColumnReader::text() {
  const uint64_t code = small();
  if (code == 0) return {};
  if (code == 1) return known_.emplace_back(arena_.copy(reader_.sized()));
  if (code - 2 >= known_.size()) throw Malformed("a text that was never given");
  return known_[code - 2];
}

}  // namespace skein::store
