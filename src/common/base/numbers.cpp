#include "base/numbers.hpp"

#include <algorithm>

namespace skein {
namespace {

std::string_view take_digits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits(text.data(), count);
  text.remove_prefix(count);
  return digits;
}

bool take(std::string_view& text, char c) {
  const bool is_there = text.starts_with(c);
  if (is_there) text.remove_prefix(1);
  return is_there;
}

}  // namespace

std::optional<int64_t> parse_decimal(std::string_view text, int decimals) {
  const bool is_negative = take(text, '-');
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, '.') ? take_digits(text) : "";
  if (whole.empty() && fraction.empty()) return std::nullopt;
  if (take(text, 'e') || take(text, 'E')) {
    take(text, '+');
    const std::optional<int16_t> exponent = parse_number<int16_t>(text);
    if (!exponent) return std::nullopt;
    decimals += *exponent;
  } else if (!text.empty()) {
    return std::nullopt;
  }

  const auto digit = [&](size_t place) -> uint64_t {
    if (place < whole.size()) return whole[place] - '0';
    return place - whole.size() < fraction.size() ? fraction[place - whole.size()] - '0' : 0;
  };
  const int64_t kept = static_cast<int64_t>(whole.size()) + decimals;
  if (kept < 0) return 0;
  uint64_t number = 0;
  constexpr int64_t always_fit = 18;
  int64_t place = 0;
  for (const int64_t count = std::min({kept, std::ssize(whole), always_fit}); place < count;
       ++place)
    number = 10 * number + (whole[place] - '0');
  for (; place < kept; ++place) {
    if (number > INT64_MAX / 10) return std::nullopt;
    number = 10 * number + digit(place);
  }
  if (digit(kept) >= 5) ++number;
  if (number > INT64_MAX) return std::nullopt;
  return is_negative ? -static_cast<int64_t>(number) : static_cast<int64_t>(number);
}

}  // namespace skein
