// Looking for words in the names of zones and kernels.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace skein {

using Words = std::initializer_list<std::string_view>;

inline bool has_any(std::string_view text, Words words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}

constexpr bool is_alphanumeric(char c) {
  return is_digit(c) || is_capital(c) || (c >= 'a' && c <= 'z');
}

}  // namespace skein
