#include "formats/secrets.hpp"

#include <algorithm>
#include <array>

namespace skein {
namespace {

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool is_letter(char c) {
  return lower(c) >= 'a' && lower(c) <= 'z';
}

// Such as "env", "os.environ" or "Environment Variables".
bool names_environment(std::string_view key) {
  constexpr std::array<std::string_view, 8> words = {
      "env",         "envs",    "envp",         "environ",
      "environment", "envvars", "envvariables", "environmentvariables"};
  for (size_t at = 0; at + 3 <= key.size(); ++at) {
    if ((key[at + 2] | 0x20) != 'v' || lower(key[at]) != 'e' || lower(key[at + 1]) != 'n') continue;
    if (at > 0 && is_letter(key[at - 1]) && key[at] != 'E') continue;
    size_t end = at;
    while (end < key.size() && is_letter(key[end])) ++end;
    const std::string_view word = key.substr(at, end - at);
    if (std::ranges::any_of(words, [&](std::string_view each) {
          return std::ranges::equal(word, each, {}, lower);
        }))
      return true;
  }
  return false;
}

// Unlike "production", which is just a value. A key such as "env.TOKEN" is one variable.
bool holds_variables(std::string_view key, std::string_view text) {
  return text.find_first_of("{[=:") != std::string_view::npos ||
         key.find_first_of("./:[") != std::string_view::npos;
}

}  // namespace

bool is_environment_dump(std::string_view key, std::string_view text) {
  if (names_environment(key) && holds_variables(key, text)) return true;
  // The keys of JSON, and of Python's dictionaries as it prints them.
  for (size_t colon = text.find(':', 2); colon != std::string_view::npos;
       colon = text.find(':', colon + 1)) {
    const size_t close = text.find_last_not_of(" \t\r\n", colon - 1);
    if (close == 0 || close == std::string_view::npos ||
        (text[close] != '"' && text[close] != '\''))
      continue;
    const size_t open = text.rfind(text[close], close - 1) + 1;
    const std::string_view inner = text.substr(open, close - open);
    if (!names_environment(inner)) continue;
    const std::string_view value =
        text.substr(std::min(text.find_first_not_of(" \t\r\n", colon + 1), text.size()));
    if (holds_variables(
            inner,
            value.substr(0, value.find(value.starts_with(text[close]) ? text[close] : ',', 1))))
      return true;
  }
  return false;
}

void count_environment_dumps(Findings& findings, uint64_t count) {
  findings.add(
      "environment_removed", count,
      "Arguments held a dump of the environment, which may have secrets, and were left out.");
}

}  // namespace skein
