#include "formats/lines.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/limits.hpp"

namespace skein {

void for_each_line(const Input& input, std::string_view expected,
                   const std::function<void(std::string_view line, uint64_t number)>& visit) {
  constexpr size_t piece_size = size_t{1} << 20;
  std::string rest;
  uint64_t number = 0;
  bool was_return = false;
  for (uint64_t at = 0, size = input.file.size(); at < size; at += piece_size) {
    rest += input.file.read_at(at, piece_size);
    size_t start = 0;
    for (size_t end = 0; end < rest.size(); ++end) {
      if (rest[end] != '\n' && rest[end] != '\r') continue;
      // The second half of a CRLF ends no line of its own.
      const bool follows_return = std::exchange(was_return, rest[end] == '\r');
      if (!follows_return || was_return || end > start)
        visit(std::string_view(rest).substr(start, end - start), ++number);
      start = end + 1;
    }
    if (rest.erase(0, start).size() > limits::item_size) {
      throw Error(fmt::format("line {} of {} is longer than {}", number + 1, in_quotes(input.path),
                              format_bytes(limits::item_size)),
                  "check that it is " + std::string(expected));
    }
    input.progress(static_cast<double>(at) / static_cast<double>(size));
  }
  visit(rest, number + 1);
}

std::string_view without_margins(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

}  // namespace skein
