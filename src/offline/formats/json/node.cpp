#include "formats/json/node.hpp"

#include "base/numbers.hpp"

namespace skein::json {
namespace {

std::string_view without_white_space(std::string_view original, Arena& arena) {
  const std::span<char> out = arena.make<char>(original.size());
  size_t size = 0;
  bool in_string = false;
  for (size_t i = 0; i < original.size(); ++i) {
    const char c = original[i];
    if (in_string || static_cast<unsigned char>(c) > ' ') out[size++] = c;
    if (c == '"') in_string = !in_string;
    if (c == '\\' && i + 1 < original.size()) out[size++] = original[++i];
  }
  return {out.data(), size};
}

}  // namespace

const Node& Node::operator[](std::string_view name) const {
  static const Node missing;
  for (const Node& member : *this) {
    if (member.key == name) return member;
  }
  return missing;
}

std::optional<int64_t> Node::integer() const {
  if (const auto number = parse_number<int64_t>(text)) return number;
  uint64_t bits = 0;
  const bool is_hex = text.starts_with("0x");
  const char* const last = text.data() + text.size();
  const auto [reached, error] =
      std::from_chars(text.data() + (is_hex ? 2 : 0), last, bits, is_hex ? 16 : 10);
  if (error == std::errc() && reached == last) return static_cast<int64_t>(bits);
  return parse_decimal(text, 0);
}

Value Node::value(Arena& arena) const {
  if (kind == Kind::string) return text;
  if (kind != Kind::scalar) return without_white_space(text, arena);
  if (const std::optional<Value> number = number_in(text)) return *number;
  if (text == "true" || text == "false") return text == "true";
  return text;
}

std::optional<Value> number_in(std::string_view text) {
  if (const auto number = parse_number<int64_t>(text)) return *number;
  if (text.size() >= 19) {
    if (const auto number = parse_number<uint64_t>(text)) return *number;
  }
  return parse_number<double>(text);
}

}  // namespace skein::json
