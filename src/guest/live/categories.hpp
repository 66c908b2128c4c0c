// Which categories a session records.
#pragma once

#include <algorithm>
#include <string_view>

namespace skein::live {

// `filter` is a list of patterns with commas between. A pattern is a name, or a prefix and '*';
// a leading '-' excludes. With no pattern that includes, all that is not excluded is recorded.
constexpr bool category_passes(std::string_view filter, std::string_view category) {
  bool any_include = false;
  bool included = false;
  while (!filter.empty()) {
    std::string_view pattern(filter.data(), std::min(filter.find(','), filter.size()));
    filter.remove_prefix(std::min(pattern.size() + 1, filter.size()));

    const bool excludes = pattern.starts_with('-');
    if (excludes) pattern.remove_prefix(1);
    const bool is_prefix = pattern.ends_with('*');
    if (is_prefix) pattern.remove_suffix(1);

    const bool matches = is_prefix ? category.starts_with(pattern) : category == pattern;
    if (matches && excludes) return false;
    any_include |= !excludes;
    included |= matches;
  }
  return included || !any_include;
}

}  // namespace skein::live
