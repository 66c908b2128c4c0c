#include "formats/json/scanner.hpp"

#include <fmt/core.h>

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/limits.hpp"

namespace skein::json {
namespace {

// Of a text that begins with "uXXXX"; -1 for any other.
int code_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 5 || text[0] != 'u') return -1;
  return std::from_chars(&text[1], text.data() + 5, unit, 16).ptr == text.data() + 5
             ? static_cast<int>(unit)
             : -1;
}

// How much of what follows a backslash belongs to its escape; 0 if that is not valid.
size_t escape_size(std::string_view text) {
  if (text.empty()) return 0;
  if (std::string_view(R"("\/bfnrt)").find(text[0]) != std::string_view::npos) return 1;
  const int unit = code_unit(text);
  if (unit < 0 || (unit & 0xfc00) == 0xdc00) return 0;
  if ((unit & 0xfc00) != 0xd800) return 5;
  return text.substr(5).starts_with('\\') && (code_unit(text.substr(6)) & 0xfc00) == 0xdc00 ? 11
                                                                                            : 0;
}

bool ends_scalar(int c) {
  return c <= ' ' || c == ',' || c == ']' || c == '}';
}

}  // namespace

int Scanner::peek_token() {
  while (peek() != end_of_file && peek() <= ' ') advance();
  return peek();
}

bool Scanner::scan_value(std::string* out) {
  peek_token();
  value_start_ = offset_;
  uint64_t depth = 0;
  do {
    const int c = peek_token();
    if (c == end_of_file || (c == '"' && !scan_string(out))) return false;
    if (c == '"') continue;
    if ((c == '{' || c == '[') && ++depth > limits::nesting) {
      throw Error(fmt::format("{} nests values more than {} deep at byte {}",
                              in_quotes(file_.path()), limits::nesting, offset_),
                  "no tracer writes that; check what made the file");
    }
    const bool closes = (c == '}' || c == ']') && depth > 0;
    if (closes) --depth;
    do {
      if (out != nullptr) *out += static_cast<char>(peek());
      advance();
      check_size(out);
    } while (depth == 0 && !closes && !ends_scalar(peek()));
  } while (depth > 0);
  return true;
}

bool Scanner::refill() {
  buffer_offset_ = offset_;
  buffer_.resize(size_t{16} << 10);
  buffer_.resize(file_.read_at(offset_, std::span(buffer_)));
  return !buffer_.empty();
}

bool Scanner::scan_string(std::string* out) {
  std::string unused;
  std::string& text = out != nullptr ? *out : unused;
  text += '"';
  for (advance(); peek() != end_of_file; unused.clear()) {
    const int c = peek();
    check_size(out);
    if (c >= 0x80) {
      scan_multibyte(text);
      continue;
    }
    advance();
    if (c == '\\') {
      scan_escape(text);
    } else if (c == 0 && peek() == 0) {
      text += '\0';  // a hole in the file, which must not pass for a name: the parser refuses this
    } else if (c < ' ') {
      text += fmt::format("\\u{:04x}", c);
    } else if (c != '"') {
      text += static_cast<char>(c);
    } else if (ends_string()) {
      text += '"';
      return true;
    } else {
      text += "\\\"";
    }
  }
  return false;
}

void Scanner::scan_escape(std::string& out) {
  const uint64_t start = offset_;
  std::string next;
  for (; next.size() < 11 && peek() != end_of_file; advance()) next += static_cast<char>(peek());
  const size_t size = escape_size(next);
  out.append("\\").append(size == 0 ? "\\" : next.substr(0, size));
  seek(start + size);
}

void Scanner::scan_multibyte(std::string& out) {
  const uint64_t start = offset_;
  std::string bytes;
  for (; bytes.size() < 4 && peek() != end_of_file; advance()) bytes += static_cast<char>(peek());
  const size_t size = first_code_point(bytes).size;
  out += size > 0 ? bytes.substr(0, size)
                  : fmt::format("\\\\x{:02x}", static_cast<unsigned char>(bytes[0]));
  seek(start + std::max<size_t>(size, 1));
}

// After a quote. Some tracers do not escape those inside names.
bool Scanner::ends_string() {
  const uint64_t start = offset_;
  const int next = peek_token();
  seek(start);
  return next == end_of_file || next == ',' || next == ':' || next == '}' || next == ']';
}

void Scanner::check_size(const std::string* out) const {
  if (out == nullptr || out->size() <= limits::item_size) return;
  throw Error(fmt::format("{} has an event or a string of more than {} at byte {}",
                          in_quotes(file_.path()), format_bytes(limits::item_size), value_start_),
              "remove it, or check that the file is not damaged there");
}

}  // namespace skein::json
