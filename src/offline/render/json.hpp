// Writes a JSON document for scripts, with one row of each list on a line.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace skein::render {

class Json {
 public:
  // content() writes the members or elements.
  void object(auto&& content) { nest('{', '}', content); }
  void array(auto&& content) { nest('[', ']', content); }

  Json& key(std::string_view name);
  void value(std::string_view text);
  // A value that is JSON already.
  void literal(std::string_view text);
  void value(double number);  // null unless finite
  void value(std::integral auto number) {
    if constexpr (std::same_as<decltype(number), bool>) {
      literal(number ? "true" : "false");
    } else {
      literal(std::to_string(number));
    }
  }

  Json& field(std::string_view name, const auto& content) {
    key(name).value(content);
    return *this;
  }

  // A list with an object for each row, whose members describe(row) writes.
  void rows(std::string_view name, const auto& all, auto&& describe) {
    key(name).array([&] {
      for (const auto& row : all) object([&] { describe(row); });
    });
  }

  [[nodiscard]] std::string text() const { return text_ + '\n'; }

 private:
  void nest(char open, char close, auto& content) {
    literal({&open, 1});
    ++depth_;
    is_first_ = true;
    content();
    end_nest(close);
  }

  void end_nest(char close);
  void separate();

  std::string text_;
  size_t depth_ = 0;
  bool is_first_ = true;
  bool follows_key_ = false;
};

}  // namespace skein::render
