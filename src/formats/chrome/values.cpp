#include "formats/chrome/values.hpp"

#include <charconv>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace skein::chrome {
namespace {

void append(std::string& out, std::integral auto number) {
  out += digits_of(number);
}

void append(std::string& out, bool truth) {
  out += truth ? "true" : "false";
}

void append(std::string& out, std::string_view text) {
  append_json_string(out, text);
}

void append(std::string& out, double number) {
  if (std::isnan(number)) return append_json_string(out, "NaN");
  if (std::isinf(number)) return append_json_string(out, number > 0 ? "Infinity" : "-Infinity");
  const std::string digits = digits_of(number);
  if (!is_json_number(number)) return append_json_string(out, digits);
  out += digits;
  if (digits.find_first_of(".e") == std::string::npos) out += ".0";  // keeps its type
}

}  // namespace

char* put_time(char* out, Nanos time) {
  auto nanos = static_cast<uint64_t>(time);
  if (time < 0) {
    *out++ = '-';
    nanos = -nanos;
  }
  out = std::to_chars(out, out + 16, nanos / 1000).ptr;
  const auto fraction = static_cast<unsigned>(nanos % 1000);
  *out++ = '.';
  *out++ = static_cast<char>('0' + fraction / 100);
  *out++ = static_cast<char>('0' + fraction / 10 % 10);
  *out++ = static_cast<char>('0' + fraction % 10);
  return out;
}

char* put_duration(char* out, Nanos duration) {
  out = put_time(out, duration);
  // Perfetto 47 parses a double, multiplies and truncates, so that 1.001 gives 1000 ns. A fifth of
  // a nanosecond more lifts it over the edge, and changes nothing for a reader that rounds.
  const auto nanos = static_cast<double>(duration);
  if (nanos / 1000 * 1000 < nanos) *out++ = '2';
  return out;
}

bool is_json_number(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return *number == 0 || std::isnormal(*number);
  }
  return std::holds_alternative<int64_t>(value) || std::holds_alternative<uint64_t>(value);
}

void append_value(std::string& out, const Value& value) {
  std::visit([&](auto held) { append(out, held); }, value);
}

}  // namespace skein::chrome
