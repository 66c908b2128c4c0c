#include "base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <span>

namespace skein {
namespace {

struct Unit {
  std::string_view name;
  int64_t size;
};

constexpr int64_t second = 1'000'000'000;

// `units` go from small to large; the first is never split.
std::string three_digits(double amount, std::span<const Unit> units) {
  size_t index = 0;
  const auto in_unit = [&] { return amount / static_cast<double>(units[index].size); };
  while (index + 1 < units.size() && in_unit() >= 999.5) ++index;
  const int decimals =
      index == 0 ? 0 : static_cast<int>(in_unit() < 99.95) + static_cast<int>(in_unit() < 9.995);
  return fmt::format("{:.{}f} {}", in_unit(), decimals, units[index].name);
}

// Digit by digit, so that "0.3s" is exactly 300 ms.
std::optional<int64_t> parse_amount(std::string_view text, std::span<const Unit> units) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  std::string name(text.substr(number.size()));
  std::erase(name, ' ');
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto unit =
      std::find_if(units.begin(), units.end(), [&](Unit u) { return u.name == name; });
  const auto points = static_cast<size_t>(std::count(number.begin(), number.end(), '.'));
  if (unit == units.end() || points > 1 || points == number.size()) return std::nullopt;

  constexpr int64_t limit = int64_t{1} << 61;
  const std::string_view whole = number.substr(0, number.find('.'));
  int64_t amount = 0;
  for (const char digit : whole) {
    if (amount > limit / 10) return std::nullopt;
    amount = amount * 10 + (digit - '0') * unit->size;
  }
  int64_t fraction = 0;
  for (size_t i = number.size(); i > whole.size() + 1; --i) {
    fraction = (fraction + (number[i - 1] - '0') * unit->size) / 10;
  }
  return amount + fraction;
}

}  // namespace

std::string format_duration(int64_t ns) {
  constexpr std::array<Unit, 4> units = {
      {{"ns", 1}, {"us", 1000}, {"ms", 1'000'000}, {"s", second}}};
  constexpr std::array<Unit, 3> long_units = {
      {{"s", second}, {"min", 60 * second}, {"h", 3600 * second}}};
  const double amount = std::abs(static_cast<double>(ns));
  return (ns < 0 ? "-" : "") +
         (amount < 999.5 * second ? three_digits(amount, units) : three_digits(amount, long_units));
}

std::string format_bytes(uint64_t bytes) {
  constexpr std::array<Unit, 5> units = {
      {{"B", 1}, {"KiB", 1L << 10}, {"MiB", 1L << 20}, {"GiB", 1L << 30}, {"TiB", 1L << 40}}};
  return three_digits(static_cast<double>(bytes), units);
}

std::string format_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string format_count(uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

std::optional<int64_t> parse_duration(std::string_view text) {
  constexpr std::array<Unit, 9> units = {{{"ns", 1},
                                          {"us", 1000},
                                          {"\u00b5s", 1000},
                                          {"ms", 1'000'000},
                                          {"s", second},
                                          {"", second},
                                          {"m", 60 * second},
                                          {"min", 60 * second},
                                          {"h", 3600 * second}}};
  return parse_amount(text, units);
}

std::optional<int64_t> parse_size(std::string_view text) {
  if (text.ends_with('B') || text.ends_with('b')) text.remove_suffix(1);
  if (text.ends_with('i')) text.remove_suffix(1);
  constexpr std::array<Unit, 5> units = {
      {{"", 1}, {"k", 1L << 10}, {"m", 1L << 20}, {"g", 1L << 30}, {"t", 1L << 40}}};
  return parse_amount(text, units);
}

}  // namespace skein
