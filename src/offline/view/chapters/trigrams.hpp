// Tells of most texts that no argument in a chapter has them, without a look at the arguments.
#pragma once

#include <array>

#include "base/text.hpp"
#include "model/values.hpp"
#include "view/lanes/layout.hpp"

namespace skein::view {

// Calls visit(text) with "key=value" in small letters for each fact and argument, until that is
// true.
bool any_pair(const Details& details, auto&& visit) {
  const auto test = [&](const Arg& arg) {
    return visit(in_small_letters(std::string(arg.key).append("=").append(as_text(arg.value))));
  };
  return std::ranges::any_of(details.facts, test) || std::ranges::any_of(details.args, test);
}

// A bit for the hash of each three characters in a row. Stored as it lies in memory.
class Trigrams {
 public:
  void add(std::u32string_view text) {
    for (size_t i = 2; i < text.size(); ++i) bits_[hash_of(text, i) / 8] |= bit_of(text, i);
  }

  [[nodiscard]] bool may_have(std::u32string_view text) const {
    for (size_t i = 2; i < text.size(); ++i) {
      if ((bits_[hash_of(text, i) / 8] & bit_of(text, i)) == 0) return false;
    }
    return true;
  }

 private:
  static uint32_t hash_of(std::u32string_view text, size_t last) {
    return ((text[last - 2] * 521 + text[last - 1]) * 521 + text[last]) * 0x9e3779b1U >> 15;
  }
  static uint8_t bit_of(std::u32string_view text, size_t last) {
    return static_cast<uint8_t>(1U << hash_of(text, last) % 8);
  }

  std::array<uint8_t, (size_t{1} << 17) / 8> bits_{};
};

}  // namespace skein::view
