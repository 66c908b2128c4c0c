// One event as a string of bytes, for sorts and temporary files.
#pragma once

#include "base/tuple.hpp"
#include "model/field_codec.hpp"

namespace skein {

class RowWriter {
 public:
  void clear() { size_ = 0; }
  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), size_}; }

  template <class Event>
  void event(const Event& event) {
    for_each(Event::fields(event), [&](const auto& field) { put_field(*this, field); });
  }

  void small(uint64_t value) { put(room(longest_varint), value); }
  void number(uint64_t value) { small(value); }
  void hash(uint64_t value) { small(value); }
  void raw(std::string_view bytes) {
    char* const out = room(bytes.size());
    size_ += bytes.copy(out, bytes.size());
  }
  void text(std::string_view text) {
    put(room(longest_varint + text.size()), text.size());
    size_ += text.copy(bytes_.data() + size_, text.size());
  }

 private:
  static constexpr size_t longest_varint = 10;

  char* room(size_t size) {
    if (size_ + size > bytes_.size()) [[unlikely]]
      bytes_.resize(2 * (size_ + size));
    return bytes_.data() + size_;
  }

  void put(char* out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    *out++ = static_cast<char>(value);
    size_ = out - bytes_.data();
  }

  std::string bytes_;
  size_t size_ = 0;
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
