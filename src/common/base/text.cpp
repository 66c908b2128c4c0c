#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cwctype>
#include <utility>
#include <vector>

namespace skein {
namespace {

void append_hex(std::string& out, std::string_view prefix, char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  out += prefix;
  out += digits[value >> 4];
  out += digits[value & 15];
}

// Besides the C0 and C1 sets, those that would reverse the direction of the rest of a line.
bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069);
}

bool is_plain_in_json(char c) {
  return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

bool is_plain_in_shell(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         std::string_view("%+,-./:=@_").find(c) != std::string_view::npos;
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xc0 || lead >= 0xf8) return {};
  const size_t size = std::countl_one(lead);
  if (text.size() < size) return {};

  char32_t value = lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return {};
    value = value << 6 | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> smallest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = value >= 0xd800 && value <= 0xdfff;
  if (value < smallest[size] || value > 0x10ffff || surrogate) return {};
  return {value, size};
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const size_t plain =
        std::find_if_not(text.begin(), text.end(), is_plain_in_json) - text.begin();
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;

    const CodePoint point = first_code_point(text);
    if (point.size == 0 || point.value == 0) {
      append_hex(out, "\\\\x", text[0]);
    } else if (point.value < 0x20 || point.value == 0x7f) {
      // JSON allows a raw DEL, but Perfetto rejects the whole file for one.
      append_hex(out, "\\u00", text[0]);
    } else {
      if (point.value == '"' || point.value == '\\') out += '\\';
      out += text.substr(0, point.size);
    }
    text.remove_prefix(std::max<size_t>(point.size, 1));
  }
  out += '"';
}

std::string_view valid_utf8(std::string_view text, std::string& spare) {
  bool is_copied = false;
  for (size_t at = 0, size = 0; at < text.size(); at += std::max<size_t>(size, 1)) {
    const auto lead = static_cast<unsigned char>(text[at]);
    size = lead == 0 ? 0 : 1;
    if (lead >= 0x80) size = first_code_point(text.substr(at)).size;
    if (size == 0 && !std::exchange(is_copied, true)) spare = text.substr(0, at);
    if (size == 0) append_hex(spare, "\\x", text[at]);
    if (is_copied) spare += text.substr(at, size);
  }
  return is_copied ? spare : text;
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    const std::string_view bytes = text.substr(0, std::max<size_t>(point.size, 1));
    if (point.value == '\n') {
      out += "\\n";
    } else if (point.value == '\t') {
      out += "\\t";
    } else if (point.size == 0 || is_control(point.value)) {
      for (const char byte : bytes) append_hex(out, "\\x", byte);
    } else {
      out += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return out;
}

std::string printable_lines(std::string_view text) {
  std::string out;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1))
    out.append(printable(text.substr(0, end))) += '\n';
  return out + printable(text);
}

std::u32string in_small_letters(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::string spare;
  std::u32string small;
  for (text = valid_utf8(text, spare); !text.empty();) {
    if (const char first = text[0]; (first & 0x80) == 0) {
      small += static_cast<char32_t>(first >= 'A' && first <= 'Z' ? first - 'A' + 'a' : first);
      text.remove_prefix(1);
      continue;
    }
    const CodePoint point = first_code_point(text);
    small += static_cast<char32_t>(utf8 != nullptr ? towlower_l(point.value, utf8)
                                                   : towlower(point.value));
    text.remove_prefix(point.size);
  }
  return small;
}

std::string hexadecimal(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes) text += {digits[byte >> 4 & 15], digits[byte & 15]};
  return text;
}

std::string shell_word(std::string_view word) {
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain_in_shell)) {
    return std::string(word);
  }
  std::string out = "'";
  for (const char c : word) {
    if (c == '\'') {
      out += "'\\''";
    } else {
      out += c;
    }
  }
  return out + "'";
}

std::string shell_command(std::span<const std::string> words) {
  std::string out;
  for (const std::string& word : words) {
    if (!out.empty()) out += ' ';
    out += shell_word(word);
  }
  return out;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string shell_command(std::string_view packed_words) {
  std::vector<std::string> words;
  while (!packed_words.empty()) {
    words.emplace_back(packed_words.substr(0, packed_words.find('\0')));
    packed_words.remove_prefix(std::min(words.back().size() + 1, packed_words.size()));
  }
  return shell_command(words);
}

}  // namespace skein
