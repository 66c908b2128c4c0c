#include "render/fit.hpp"

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <map>

#include "base/text.hpp"

namespace skein::render {
namespace {

constexpr std::string_view ellipsis = "...";

// Names are UTF-8 whatever the user's locale is.
size_t width_of(char32_t character) {
  if (character < 0x80) return 1;
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr) return 1;
  const locale_t previous = uselocale(utf8);
  const int width = wcwidth(static_cast<wchar_t>(character));
  uselocale(previous);
  return width < 0 ? 1 : width;
}

bool is_continuation(char byte) {
  return (byte & 0xc0) == 0x80;
}

std::string_view head(std::string_view text, size_t width) {
  size_t size = 0;
  while (size < text.size()) {
    const CodePoint point = first_code_point(text.substr(size));
    if (width_of(point.value) > width) break;
    width -= width_of(point.value);
    size += std::max<size_t>(point.size, 1);
  }
  return text.substr(0, size);
}

std::string_view tail(std::string_view text, size_t width) {
  size_t start = text.size();
  while (start > 0) {
    size_t before = start - 1;
    while (before > 0 && is_continuation(text[before])) --before;
    const size_t needed = width_of(first_code_point(text.substr(before)).value);
    if (needed > width) break;
    width -= needed;
    start = before;
  }
  return text.substr(start);
}

// The beginning, and the text from a little before `place` on.
std::string shorten_around(std::string_view text, size_t place, size_t width) {
  while (place > 0 && place < text.size() && is_continuation(text[place])) --place;
  const size_t room = width - 2 * ellipsis.size();
  std::string result(head(text, room / 3));
  result += ellipsis;
  result += tail(text.substr(0, place), room / 6);
  const std::string_view rest = text.substr(place);
  const std::string_view shown = head(rest, width - display_width(result) - ellipsis.size());
  result += shown;
  if (shown.size() < rest.size()) result += ellipsis;
  return result;
}

}  // namespace

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    width += width_of(point.value);
    text.remove_prefix(std::max<size_t>(point.size, 1));
  }
  return width;
}

std::string shorten(std::string_view text, size_t width) {
  if (head(text, width).size() == text.size()) return std::string(text);
  if (width <= ellipsis.size()) return std::string(head(text, width));
  const size_t room = width - ellipsis.size();
  std::string result(head(text, room - room / 3));
  result += ellipsis;
  result += tail(text, room / 3);
  return result;
}

std::vector<std::string> shorten_apart(std::span<const std::string> names, size_t width) {
  std::vector<std::string> shortened;
  std::map<std::string, std::vector<size_t>> alike;
  for (const std::string& name : names) {
    shortened.push_back(shorten(name, width));
    alike[shortened.back()].push_back(shortened.size() - 1);
  }
  if (width < 4 * ellipsis.size()) return shortened;

  for (auto& entry : alike) {
    std::vector<size_t>& group = entry.second;
    // Once sorted, a name shares the longest beginning with one of its neighbours.
    std::sort(group.begin(), group.end(), [&](size_t a, size_t b) { return names[a] < names[b]; });
    for (size_t i = 0; i < group.size(); ++i) {
      const std::string& name = names[group[i]];
      size_t place = 0;
      for (const size_t neighbour : {i - 1, i + 1}) {
        if (neighbour >= group.size() || names[group[neighbour]] == name) continue;
        const std::string& other = names[group[neighbour]];
        const auto differs = std::mismatch(name.begin(), name.end(), other.begin(), other.end());
        place = std::max<size_t>(place, differs.first - name.begin());
      }
      if (place > 0) shortened[group[i]] = shorten_around(name, place, width);
    }
  }
  return shortened;
}

std::vector<std::string> wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    size_t size = std::max<size_t>(head(text, width).size(), first_code_point(text).size);
    if (const size_t space = text.rfind(' ', size);
        size < text.size() && space != std::string::npos && space > 0) {
      size = space;
    }
    lines.emplace_back(text.substr(0, size));
    text.remove_prefix(std::max<size_t>(size, 1));
    if (text.starts_with(' ')) text.remove_prefix(1);
  }
  return lines;
}

}  // namespace skein::render
