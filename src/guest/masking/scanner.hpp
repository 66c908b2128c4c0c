// Finds passwords and access tokens in a text. It allocates nothing, so that libskein can mask a
// command line before that reaches the live buffers.
#pragma once

#include <optional>

#include "masking/names.hpp"

namespace skein::masking {

constexpr std::string_view mask_text = "***";

class Scanner {
 public:
  Scanner(std::string_view text, Text kind) : text_(text), kind_(kind) {}

  // A part of the text. They come in order, and do not overlap.
  std::optional<std::string_view> next_secret();

 private:
  using Found = std::optional<std::string_view>;

  void note_program(std::string_view word);

  // Each looks at what follows a word of the text.
  Found secret_at(std::string_view word) const;
  Found in_address(std::string_view scheme) const;
  Found in_assignment(std::string_view name) const;
  Found after_option(std::string_view option) const;
  Found after_keyword(std::string_view word) const;
  Found in_pair(std::string_view name) const;
  Found in_data_source_name(std::string_view user) const;

  [[nodiscard]] std::string_view with_further_keys(std::string_view first) const;
  [[nodiscard]] std::string_view value_at(size_t start, std::string_view enders) const;
  [[nodiscard]] bool begins_argument(size_t place) const;
  [[nodiscard]] size_t skip(size_t from, std::string_view skipped) const;
  [[nodiscard]] char at(size_t place) const { return place < text_.size() ? text_[place] : '\0'; }
  [[nodiscard]] size_t start_of(std::string_view part) const { return part.data() - text_.data(); }
  [[nodiscard]] size_t end_of(std::string_view part) const { return start_of(part) + part.size(); }
  [[nodiscard]] std::string_view between(size_t start, size_t end) const;

  std::string_view text_;
  Text kind_;
  size_t place_ = 0;
  std::string_view password_option_;  // of the latest program that has a short one
};

// Calls emit(piece) for the pieces of the text with its secrets masked. Returns their number.
size_t mask(std::string_view text, Text kind, auto&& emit) {
  Scanner scanner(text, kind);
  size_t count = 0;
  const char* rest = text.data();
  while (const std::optional<std::string_view> secret = scanner.next_secret()) {
    if (*secret == mask_text) continue;
    emit(std::string_view(rest, secret->data()));
    emit(mask_text);
    rest = secret->data() + secret->size();
    ++count;
  }
  emit(std::string_view(rest, text.data() + text.size()));
  return count;
}

}  // namespace skein::masking
