// Varints and sized texts in strings of bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>

namespace skein {

static_assert(std::endian::native == std::endian::little);

// Bytes that do not follow their format. Whoever knows which file and place they came from turns
// this into a finding or an Error.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

constexpr size_t longest_varint = 10;

// Seven bits a byte, lowest first; the top bit says that more follow. Returns where it ends.
template <class Iterator>
Iterator put_varint(Iterator out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline void append_varint(std::string& out, uint64_t value) {
  put_varint(std::back_inserter(out), value);
}

inline void append_sized(std::string& out, std::string_view bytes) {
  append_varint(out, bytes.size());
  out += bytes;
}

template <class T>
std::string_view bytes_of(const T& plain) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(&plain), sizeof plain};
}

// Maps differences near zero, of either sign, to small numbers.
constexpr uint64_t zigzag(uint64_t difference) {
  return difference << 1 ^ (0 - (difference >> 63));
}
constexpr uint64_t unzigzag(uint64_t code) {
  return code >> 1 ^ (0 - (code & 1));
}

// Throws Malformed in place of reading past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : rest_(bytes) {}

  [[nodiscard]] size_t bytes_left() const { return rest_.size(); }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::string_view take(uint64_t size) {
    if (size > rest_.size()) [[unlikely]]
      throw Malformed("it ends too early");
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class T>
  T plain() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  [[gnu::always_inline]] uint64_t varint() {
    const uint64_t first = plain<uint8_t>();
    return first < 0x80 ? first : rest_of_varint(first & 0x7f);
  }

  std::string_view sized() { return take(varint()); }

 private:
  uint64_t rest_of_varint(uint64_t value) {
    constexpr size_t longest = 9;
    for (size_t i = 0; i < longest; ++i) {
      if (i == rest_.size()) throw Malformed("it ends too early");
      const uint64_t byte = static_cast<uint8_t>(rest_[i]);
      value |= (byte & 0x7f) << (7 * i + 7);
      if (byte < 0x80) return rest_.remove_prefix(i + 1), value;
    }
    throw Malformed("a number is too long");
  }

  std::string_view rest_;
};

}  // namespace skein
