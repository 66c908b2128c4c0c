#include "formats/chrome/values.hpp"

#include <array>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/values.hpp"

namespace skein::chrome {
namespace {

constexpr size_t max_number_size = 32;

// The three digits of each number below 1000, and a spare byte, so that they are copied as one
// word.
constexpr auto triples = [] {
  std::array<char, 4 * 1000 + 4> digits{};
  for (int i = 0; i < 1000; ++i) {
    digits[4 * i] = static_cast<char>('0' + i / 100);
    digits[4 * i + 1] = static_cast<char>('0' + i / 10 % 10);
    digits[4 * i + 2] = static_cast<char>('0' + i % 10);
  }
  return digits;
}();

char* put_triple(char* out, uint64_t number, size_t skipped = 0) {
  std::memcpy(out, &triples[4 * number + skipped], 4);
  return out + 3 - skipped;
}

char* put_number(char* out, uint64_t number) {
  if (number < 1000)
    return put_triple(out, number,
                      static_cast<size_t>(number < 100) + static_cast<size_t>(number < 10));
  return put_triple(put_number(out, number / 1000), number % 1000);
}

char* put_time(char* out, Nanos time) {
  auto nanos = static_cast<uint64_t>(time);
  if (time < 0) {
    *out++ = '-';
    nanos = -nanos;
  }
  out = put_number(out, nanos / 1000);
  *out++ = '.';
  return put_triple(out, nanos % 1000);
}

void append_double(TextBuffer& out, double number) {
  if (std::isnan(number)) return append_text(out, "NaN");
  if (std::isinf(number)) return append_text(out, number > 0 ? "Infinity" : "-Infinity");
  const std::string digits = digits_of(number);
  if (!is_json_number(number)) return append_text(out, digits);
  out += digits;
  if (digits.find_first_of(".e") == std::string::npos) out += ".0";  // keeps its type
}

}  // namespace

void append_time(TextBuffer& out, Nanos time) {
  out.advance_to(put_time(out.room(max_number_size), time));
}

void append_duration(TextBuffer& out, Nanos duration) {
  char* const end = put_time(out.room(max_number_size), duration);
  // Perfetto 47 parses a double, multiplies and truncates, so that 1.001 gives 1000 ns. A fifth of
  // a nanosecond more lifts it over the edge, and changes nothing for a reader that rounds.
  const auto nanos = static_cast<double>(duration);
  *end = '2';
  out.advance_to(end + static_cast<size_t>(nanos / 1000 * 1000 < nanos));
}

void append_number(TextBuffer& out, uint64_t number) {
  out.advance_to(put_number(out.room(max_number_size), number));
}

void append_text(TextBuffer& out, std::string_view text) {
  // Without an early exit, the compiler looks at many bytes at once.
  uint8_t needs_escapes = 0;
  for (const char c : text)
    needs_escapes |= static_cast<uint8_t>(c < ' ' || c > '~' || c == '"' || c == '\\');
  if (needs_escapes == 0) {
    ((out += '"') += text) += '"';
    return;
  }
  std::string escaped;
  append_json_string(escaped, text);
  out += escaped;
}

bool is_json_number(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return *number == 0 || std::isnormal(*number);
  }
  return std::holds_alternative<int64_t>(value) || std::holds_alternative<uint64_t>(value);
}

void append_variant(TextBuffer& out, const Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return append_text(out, *text);
  if (const auto* number = std::get_if<double>(&value)) return append_double(out, *number);
  out += as_text(value);
}

}  // namespace skein::chrome
