// The value of one column in one row.
#pragma once

#include "base/numbers.hpp"
#include "model/events.hpp"

namespace skein::tables {

using Cell = std::variant<std::monostate, int64_t, double, std::string_view>;

// Empty for NULL.
inline std::string text_of(const Cell& cell) {
  if (const auto* integer = std::get_if<int64_t>(&cell)) return digits_of(*integer);
  if (const auto* real = std::get_if<double>(&cell)) return digits_of(*real);
  const auto* text = std::get_if<std::string_view>(&cell);
  return text == nullptr ? "" : std::string(*text);
}

// Unsigned numbers keep their bits, and what is absent is NULL.
template <class T>
Cell cell_of(const T& value) {
  if constexpr (std::is_same_v<T, Cell> || std::is_same_v<T, double>) {
    return value;
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::string_view(value);
  } else if constexpr (std::is_same_v<T, Value>) {
    return std::visit([](const auto& content) { return cell_of(content); }, value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? cell_of(*value) : Cell();
  } else {
    return static_cast<int64_t>(value);
  }
}

}  // namespace skein::tables
