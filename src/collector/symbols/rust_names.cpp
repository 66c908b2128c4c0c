#include "collector/symbols/rust_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "base/bytes.hpp"
#include "base/demangle.hpp"

namespace skein::symbols {
namespace {

void require(bool holds) {
  if (!holds) throw Malformed("it is not a symbol of Rust");
}

constexpr std::string_view hexadecimal_digits = "0123456789abcdef";

// Takes the number from the start of the text.
uint64_t take_number(std::string_view& text, int base) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  require(error == std::errc());
  text.remove_prefix(end - text.data());
  return number;
}

std::string utf8_of(uint64_t point) {
  require(point >= ' ' && point <= 0x10ffff && point >> 11 != 0xd800 >> 11);
  if (point < 0x80) return {static_cast<char>(point)};
  std::string bytes;
  // Each further byte takes a bit from the room in the first.
  uint64_t room = 0x3f;
  for (; point > room; point >>= 6, room >>= 1)
    bytes.insert(0, 1, static_cast<char>(0x80 | (point & 0x3f)));
  return static_cast<char>(~(2 * room + 1) | point) + bytes;
}

// RFC 3492, with an underscore for its hyphen.
std::string from_punycode(std::string_view code) {
  constexpr size_t longest = 1024;
  require(code.size() <= longest);
  const size_t plain_size = code.rfind('_') + 1;
  std::u32string points(code.begin(), code.begin() + std::max<size_t>(plain_size, 1) - 1);
  ByteReader digits(code.substr(plain_size));
  int64_t bias = 72;
  for (uint64_t point = 0x80, place = 0, damping = 700; !digits.at_end(); ++place) {
    uint64_t step = 0;
    for (int64_t weight = 1, k = 36;; k += 36) {
      const size_t digit =
          std::string_view("abcdefghijklmnopqrstuvwxyz0123456789").find(digits.plain<char>());
      require(digit < 36 && weight < INT32_MAX);
      step += digit * weight;
      const int64_t threshold = std::clamp<int64_t>(k - bias, 1, 26);
      if (static_cast<int64_t>(digit) < threshold) break;
      weight *= 36 - threshold;
    }
    const size_t count = points.size() + 1;
    point += (place + step) / count;
    place = (place + step) % count;
    require(point <= 0x10ffff);
    points.insert(place, 1, static_cast<char32_t>(point));

    step /= std::exchange(damping, 2);
    step += step / count;
    for (bias = 0; step > 35 * 26 / 2; bias += 36) step /= 35;
    bias += static_cast<int64_t>(36 * step / (step + 38));
  }
  std::string text;
  for (const char32_t point : points) text += utf8_of(point);
  return text;
}

// What stands between two dollar signs in the legacy scheme.
std::string legacy_character(std::string_view code) {
  constexpr std::array<std::string_view, 8> codes = {"SP", "BP", "RF", "LT", "GT", "LP", "RP", "C"};
  if (const auto* found = std::ranges::find(codes, code); found != codes.end())
    return {"@*&<>(),"[found - codes.begin()]};
  require(code.starts_with('u'));
  code.remove_prefix(1);
  return utf8_of(take_number(code, 16));
}

void append_legacy_part(std::string& name, std::string_view part) {
  if (part.starts_with("_$")) part.remove_prefix(1);
  while (!part.empty()) {
    size_t size = 1;
    if (part.starts_with("..")) {
      name += "::";
      size = 2;
    } else if (part[0] == '$') {
      size = part.find('$', 1) + 1;
      require(size != 0);
      name += legacy_character(part.substr(1, size - 2));
    } else {
      name += part[0];
    }
    part.remove_prefix(size);
  }
}

// The legacy scheme is a nested name of C++ whose last part is a hash. None for any other symbol.
std::optional<std::string> legacy_name(std::string_view symbol) {
  constexpr size_t hash_size = 16;
  const size_t hash = symbol.rfind("17h");
  const size_t end = hash + 3 + hash_size;
  if (hash == std::string_view::npos || end >= symbol.size() || symbol[end] != 'E' ||
      symbol.find_first_not_of(hexadecimal_digits, hash + 3) != end ||
      (end + 1 < symbol.size() && symbol[end + 1] != '.')) {
    return std::nullopt;
  }
  std::string name;
  for (std::string_view rest = symbol.substr(3, hash - 3); !rest.empty();) {
    const uint64_t size = take_number(rest, 10);
    require(size <= rest.size());
    if (!name.empty()) name += "::";
    append_legacy_part(name, rest.substr(0, size));
    rest.remove_prefix(size);
  }
  require(!name.empty());
  return name;
}

// The scheme "v0", whose grammar is in the rustc book. Lifetimes are left out: they never tell
// two functions' code apart.
class V0Name {
 public:
  // From after the "_R".
  explicit V0Name(std::string_view symbol) : symbol_(symbol), rest_(symbol) {}

  std::string text() {
    path(true);
    // The crate that instantiated it.
    if (!is_over()) silently([&] { path(false); });
    require(is_over());
    return text_.size() > longest_text ? shortened() : text_;
  }

 private:
  // References to earlier parts can make a name of any length from a short symbol.
  static constexpr size_t longest_text = 4096;
  static constexpr int max_steps = 100'000;
  static constexpr int max_depth = 200;

  [[nodiscard]] bool is_over() const { return rest_.empty() || rest_[0] == '.' || rest_[0] == '$'; }

  [[nodiscard]] std::string shortened() const {
    size_t size = longest_text;
    while (size > 0 && (text_[size] & 0xc0) == 0x80) --size;
    return text_.substr(0, size) + "...";
  }

  char next() {
    require(!rest_.empty() && ++steps_ < max_steps);
    const char first = rest_[0];
    rest_.remove_prefix(1);
    return first;
  }

  bool skip(char wanted) { return rest_.starts_with(wanted) && next() == wanted; }

  [[nodiscard]] bool is_writing() const { return !is_silent_ && text_.size() <= longest_text; }

  void write(std::string_view part) {
    if (is_writing()) text_ += part.substr(0, longest_text + 1);
  }

  void silently(auto&& read) {
    const bool was_silent = std::exchange(is_silent_, true);
    read();
    is_silent_ = was_silent;
  }

  // Every part that can hold others goes through here. It may be a reference to an earlier one.
  void nested(auto&& read) {
    require(++depth_ < max_depth);
    const size_t here = symbol_.size() - rest_.size();
    if (skip('B')) {
      const uint64_t target = base_62();
      require(target < here);
      if (is_writing()) {
        const std::string_view after = std::exchange(rest_, symbol_.substr(target));
        nested(read);
        rest_ = after;
      }
    } else {
      read();
    }
    --depth_;
  }

  uint64_t base_62() {
    constexpr std::string_view digits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (skip('_')) return 0;
    uint64_t number = 0;
    while (!skip('_')) {
      const size_t digit = digits.find(next());
      require(digit < digits.size());
      number = number * digits.size() + digit;
    }
    return number + 1;
  }

  // A disambiguator, a lifetime or a binder. Zero if it is absent.
  uint64_t number_after(char tag) { return skip(tag) ? base_62() + 1 : 0; }

  std::string identifier() {
    const bool is_punycode = skip('u');
    const uint64_t size = skip('0') ? 0 : take_number(rest_, 10);
    skip('_');
    require(size <= rest_.size());
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    if (!is_writing()) return {};
    return is_punycode ? from_punycode(bytes) : std::string(bytes);
  }

  // Returns how many items there were before the "E".
  size_t list(std::string_view separator, auto&& item) {
    size_t count = 0;
    for (; !skip('E'); ++count) {
      if (count > 0) write(separator);
      item();
    }
    return count;
  }

  void path(bool is_value) {
    nested([&] { path_itself(is_value); });
  }

  void path_itself(bool is_value) {
    switch (const char tag = next()) {
      case 'C':
        number_after('s');
        return write(identifier());
      case 'N':
        return member(is_value);
      case 'I':
        path(is_value);
        write(is_value ? "::<" : "<");
        list(", ", [&] { argument(); });
        return write(">");
      case 'M':
      case 'X':
        number_after('s');
        silently([&] { path(false); });
        [[fallthrough]];
      case 'Y':
        write("<");
        type();
        if (tag != 'M') {
          write(" as ");
          path(false);
        }
        return write(">");
      default:
        require(false);
    }
  }

  void member(bool is_value) {
    const char space = next();
    path(is_value);
    const uint64_t number = number_after('s');
    const std::string name = identifier();
    if (space >= 'a' && space <= 'z') return write(name.empty() ? "" : "::" + name);
    require(space >= 'A' && space <= 'Z');
    std::string kind(1, space);
    if (space == 'C') kind = "closure";
    if (space == 'S') kind = "shim";
    write(fmt::format("::{{{}{}{}#{}}}", kind, name.empty() ? "" : ":", name, number));
  }

  void argument() {
    if (number_after('L') != 0) return write("'_");
    return skip('K') ? constant() : type();
  }

  void constant() {
    nested([&] { constant_itself(); });
  }

  void constant_itself() {
    const char kind = next();
    if (kind == 'p') return write("_");
    require(std::string_view("abchijlmnostxy").find(kind) != std::string_view::npos);
    if (skip('n')) write("-");
    std::string_view digits = rest_.substr(0, rest_.find_first_not_of(hexadecimal_digits));
    rest_.remove_prefix(digits.size());
    require(skip('_'));
    if (digits.size() > 16) return write("0x" + std::string(digits));
    const uint64_t value = digits.empty() ? 0 : take_number(digits, 16);
    if (kind == 'b') return write(value != 0 ? "true" : "false");
    if (kind != 'c') return write(std::to_string(value));
    write(value < ' ' ? fmt::format("'\\u{{{:x}}}'", value) : "'" + utf8_of(value) + "'");
  }

  void type() {
    nested([&] { type_itself(); });
  }

  void type_itself() {
    // By their letters, from "a".
    static constexpr std::array<std::string_view, 26> basic = {
        "i8",    "bool", "char", "f64", "str",  "f32",  "",    "u8", "isize",
        "usize", "",     "i32",  "u32", "i128", "u128", "_",   "",   "",
        "i16",   "u16",  "()",   "...", "",     "i64",  "u64", "!"};
    const std::string_view from_tag = rest_;
    const char tag = next();
    if (tag >= 'a' && tag <= 'z') {
      require(!basic.at(tag - 'a').empty());
      return write(basic.at(tag - 'a'));
    }
    switch (tag) {
      case 'A':
      case 'S':
        write("[");
        type();
        if (tag == 'A') {
          write("; ");
          constant();
        }
        return write("]");
      case 'T':
        write("(");
        return write(list(", ", [&] { type(); }) == 1 ? ",)" : ")");
      case 'R':
      case 'Q':
        number_after('L');
        write(tag == 'R' ? "&" : "&mut ");
        return type();
      case 'P':
      case 'O':
        write(tag == 'P' ? "*const " : "*mut ");
        return type();
      case 'F':
        return signature();
      case 'D':
        write("dyn ");
        number_after('G');
        list(" + ", [&] { bound(); });
        return require(number_after('L') != 0);
      default:
        rest_ = from_tag;
        return path_itself(false);
    }
  }

  void signature() {
    number_after('G');
    if (skip('U')) write("unsafe ");
    if (skip('K')) {
      std::string abi = skip('C') ? "C" : identifier();
      std::ranges::replace(abi, '_', '-');
      write("extern \"" + abi + "\" ");
    }
    write("fn(");
    list(", ", [&] { type(); });
    write(")");
    if (skip('u')) return;
    write(" -> ");
    type();
  }

  // A trait, whose associated types go in the brackets of its arguments.
  void bound() {
    path(false);
    while (skip('p')) {
      const bool has_brackets = is_writing() && text_.ends_with('>');
      if (has_brackets) text_.pop_back();
      write(has_brackets ? ", " : "<");
      write(identifier() + " = ");
      type();
      write(">");
    }
  }

  std::string_view symbol_;
  std::string_view rest_;
  std::string text_;
  bool is_silent_ = false;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace

std::optional<std::string> rust_name(std::string_view symbol) {
  try {
    if (symbol.starts_with("_R")) return V0Name(symbol.substr(2)).text();
    return symbol.starts_with("_ZN") ? legacy_name(symbol) : std::nullopt;
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

std::string source_name(std::string_view symbol) {
  const std::optional<std::string> name = rust_name(symbol);
  return name ? *name : demangled(symbol);
}

}  // namespace skein::symbols
