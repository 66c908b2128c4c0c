#include "render/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace skein::render {
namespace {

// Whatever is nested deeper stays on one line.
constexpr size_t spread_depth = 2;

}  // namespace

Json& Json::key(std::string_view name) {
  value(name);
  text_ += ": ";
  follows_key_ = true;
  return *this;
}

void Json::value(std::string_view text) {
  separate();
  append_json_string(text_, text);
}

void Json::value(double number) {
  literal(std::isfinite(number) ? fmt::format("{}", number) : "null");
}

void Json::end_nest(char close) {
  if (depth_-- <= spread_depth && !is_first_) text_ += '\n' + std::string(2 * depth_, ' ');
  text_ += close;
  is_first_ = false;
}

void Json::literal(std::string_view text) {
  separate();
  text_ += text;
}

void Json::separate() {
  if (std::exchange(follows_key_, false) || depth_ == 0) return;
  const bool is_first = std::exchange(is_first_, false);
  if (!is_first) text_ += ',';
  if (depth_ <= spread_depth) {
    text_ += '\n' + std::string(2 * depth_, ' ');
  } else if (!is_first) {
    text_ += ' ';
  }
}

}  // namespace skein::render
