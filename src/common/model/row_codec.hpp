// One event as a string of bytes, for sorts and temporary files.
#pragma once

#include "base/bytes.hpp"
#include "base/text_buffer.hpp"
#include "base/tuple.hpp"
#include "model/field_codec.hpp"

namespace skein {

class RowWriter {
 public:
  void clear() { bytes_.clear(); }
  [[nodiscard]] std::string_view bytes() const { return bytes_.text(); }

  template <class Event>
  void event(const Event& event) {
    for_each(Event::fields(event), [&](const auto& field) { put_field(*this, field); });
  }

  void small(uint64_t value) { bytes_.advance_to(put_varint(bytes_.room(longest_varint), value)); }
  void number(uint64_t value) { small(value); }
  void hash(uint64_t value) { small(value); }
  void raw(std::string_view bytes) { bytes_ += bytes; }
  void text(std::string_view text) {
    small(text.size());
    bytes_ += text;
  }

 private:
  TextBuffer bytes_;
};

// Texts point into the bytes.
class RowReader {
 public:
  explicit RowReader(std::string_view bytes) : bytes_(bytes) {}

  template <class Event>
  Event event(Arena& arena) {
    Event event;
    for_each(Event::fields(event), [&](auto& field) { get_field(*this, arena, field); });
    return event;
  }

  uint64_t small() { return bytes_.varint(); }
  uint64_t number() { return bytes_.varint(); }
  uint64_t hash() { return bytes_.varint(); }
  std::string_view text() { return bytes_.sized(); }
  [[nodiscard]] size_t bytes_left() const { return bytes_.bytes_left(); }
  // From here on texts point into the arena.
  void keep_rest_in(Arena& arena) { bytes_ = ByteReader(arena.copy(bytes_.take(bytes_left()))); }

 private:
  ByteReader bytes_;
};

}  // namespace skein
