// A string to append to, for writers on whose hot path std::string's calls would show.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

namespace skein {

class TextBuffer {
 public:
  // Where up to `size` bytes can be put. advance_to() then takes them in.
  char* room(size_t size) {
    if (size_ + size > bytes_.size()) [[unlikely]]
      grow(size);
    return bytes_.data() + size_;
  }
  void advance_to(const char* end) { size_ = end - bytes_.data(); }

  [[gnu::always_inline]] TextBuffer& operator+=(std::string_view text) {
    if (!text.empty()) std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
    return *this;
  }
  TextBuffer& operator+=(char c) { return *this += std::string_view(&c, 1); }

  [[nodiscard]] std::string_view text() const { return {bytes_.data(), size_}; }
  [[nodiscard]] size_t size() const { return size_; }
  void clear() { size_ = 0; }

 private:
  [[gnu::noinline]] void grow(size_t size) { bytes_.resize(2 * (size_ + size)); }

  std::string bytes_;
  size_t size_ = 0;
};

}  // namespace skein
