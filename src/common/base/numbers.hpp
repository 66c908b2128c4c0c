// Numbers as text, exactly and whatever the locale.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skein {

// None unless the whole text is a number that fits.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// A decimal number, with any exponent, times ten to the `decimals` and rounded. It never passes
// through a double, which would lose the nanoseconds of a time since 1970.
std::optional<int64_t> parse_decimal(std::string_view text, int decimals);

// The shortest text that reads back as the same number.
template <class Number>
std::string digits_of(Number number) {
  std::array<char, 32> text;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

}  // namespace skein
