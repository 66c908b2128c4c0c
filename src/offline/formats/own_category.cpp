#include "formats/own_category.hpp"
#include <algorithm>
#include <array>

namespace skein {
namespace {

constexpr std::string_view prefix = "skein.";

// Removes the separator and what follows it from the text, and returns the latter.
std::string_view split_off(std::string_view& text, char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

}  // namespace

std::string own_category(std::string_view what, std::string_view kind, std::string_view own) {
  std::string category(prefix);
  category += what;
  if (!kind.empty()) category.append(".").append(kind);
  if (!own.empty()) category.append(",").append(own);
  return category;
}

std::string_view gpu_op_category(GpuOpKind kind) {
  static const auto categories = [] {
    std::array<std::string, static_cast<size_t>(GpuOpKind::other) + 1> all;
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = own_category("gpu_op", name_of(static_cast<GpuOpKind>(i)));
    return all;
  }();
  return categories[static_cast<size_t>(std::min(kind, GpuOpKind::other))];
}

std::string zone_category(std::string_view own) {
  return own.starts_with(prefix) ? own_category("zone", "", own) : std::string(own);
}

std::optional<OwnCategory> parse_own_category(std::string_view category) {
  if (!category.starts_with(prefix)) return std::nullopt;
  OwnCategory parsed = {category.substr(prefix.size())};
  parsed.own = split_off(parsed.what, ',');
  parsed.kind = split_off(parsed.what, '.');
  return parsed;
}

}  // namespace skein
