#include "masking/scanner.hpp"

#include <algorithm>
#include <array>

namespace skein::masking {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view end_of_argument = "\0"sv;
constexpr std::string_view end_of_line = "\0\r\n\"'"sv;
constexpr std::string_view end_of_word = "\0\r\n\"' \t"sv;
constexpr std::string_view end_of_item = "\0\r\n\"' \t,}]"sv;
constexpr std::string_view end_of_parameter = "\0\r\n\"' \t&;"sv;

// No credential is longer. Without a limit, "a=a=a=..." would take quadratic time.
constexpr size_t longest_judged = 256;

struct ShortOption {
  std::string_view program;
  std::string_view option;
};
constexpr auto password_options = std::to_array<ShortOption>({{"curl", "-u"},
                                                              {"login", "-p"},
                                                              {"mariadb", "-p"},
                                                              {"mongosh", "-p"},
                                                              {"mysql", "-p"},
                                                              {"mysqladmin", "-p"},
                                                              {"mysqldump", "-p"},
                                                              {"mysqlslap", "-p"},
                                                              {"redis-benchmark", "-a"},
                                                              {"redis-cli", "-a"},
                                                              {"sshpass", "-p"},
                                                              {"valkey-cli", "-a"}});

bool is_in_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '-' || c == '.';
}

bool is_quote(char c) {
  return c == '"' || c == '\'';
}

bool is_number(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The password of "user:password".
std::optional<std::string_view> after_colon(std::string_view pair) {
  const size_t colon = pair.find(':');
  if (colon == std::string_view::npos || colon + 1 == pair.size()) return std::nullopt;
  return std::string_view(pair.begin() + colon + 1, pair.end());
}

}  // namespace

std::optional<std::string_view> Scanner::next_secret() {
  while (place_ < text_.size()) {
    const size_t start = place_;
    while (is_in_word(at(place_))) ++place_;
    if (place_ == start) {
      ++place_;
      continue;
    }
    const std::string_view word = between(start, place_);
    Found found = is_access_token(word) ? word : in_address(word);
    if (!found) found = in_assignment(word);
    if (!found) found = after_option(word);
    if (!found) found = after_bearer(word);
    if (found && !found->empty()) {
      place_ = end_of(*found);
      if (word.starts_with(password_option_)) password_option_ = {};
      return found;
    }
    if (kind_ != Text::command) continue;
    const auto* known = std::ranges::find(password_options, word, &ShortOption::program);
    if (known != password_options.end()) password_option_ = known->option;
  }
  return std::nullopt;
}

// People leave "/" and "@" in a password unescaped, so it reaches to the last "@". But what has a
// dot or a port before a "/" is the host, and a later "@" is then of the path.
Scanner::Found Scanner::in_address(std::string_view scheme) const {
  const size_t start = end_of(scheme) + 3;
  if (between(end_of(scheme), start) != "://") return std::nullopt;
  std::string_view rest = between(start, start + 4 * longest_judged);
  rest = between(start, start + std::min(rest.find_first_of(end_of_word), rest.size()));
  const size_t first = rest.find_first_of(":/@[");
  if (first == std::string_view::npos) return std::nullopt;
  // A token may stand in place of both user and password.
  if (rest[first] == '@' && first >= 20) return between(start, start + first);
  const size_t colon = rest[first] == '@' ? rest.find(':') : first;
  if (colon == std::string_view::npos || rest[colon] != ':' || rest.find('/') < colon)
    return std::nullopt;

  const size_t next = std::min(rest.find_first_of("/@,?", colon), rest.size());
  const bool is_port = next > colon + 1 && is_number(between(start + colon + 1, start + next));
  if (is_port && at(start + next) != '@') return std::nullopt;
  const size_t path = rest.find('/', rest.find('@', colon));
  size_t last = rest.rfind('@', path);
  if (rest.find_first_of(".:", last) > path) last = rest.rfind('@');
  if (last != std::string_view::npos && last > colon)
    return between(start + colon + 1, start + last);
  // A long command is cut off, perhaps just before the "@".
  const bool is_cut = kind_ == Text::command && end_of(rest) == text_.size();
  return is_cut ? after_colon(rest) : std::nullopt;
}

// NAME=VALUE, NAME: VALUE, and "NAME": "VALUE" even inside another string.
Scanner::Found Scanner::in_assignment(std::string_view name) const {
  const size_t sign = skip(skip(end_of(name), "\\\"'"), " ");
  if ((at(sign) != '=' && at(sign) != ':') || at(sign + 1) == at(sign)) return std::nullopt;
  const bool is_spaced = at(sign) == ':' || at(sign - 1) == ' ';
  const size_t start = is_spaced ? skip(sign + 1, " ") : sign + 1;
  const std::string_view sample = between(start, start + longest_judged);
  if (!is_credential(name, Scanner(sample, kind_).value_at(0, end_of_word), kind_))
    return std::nullopt;

  const char before = start_of(name) == 0 ? '\0' : at(start_of(name) - 1);
  std::string_view enders = end_of_word;
  if (at(sign) == ':') enders = is_quote(at(sign - 1)) ? end_of_item : end_of_line;
  if (before == '?' || before == '&' || before == ';') enders = end_of_parameter;
  if (begins_argument(start_of(name))) enders = end_of_argument;
  return value_at(start, enders);
}

// --NAME VALUE, also as neighbours in a list.
Scanner::Found Scanner::after_option(std::string_view option) const {
  if (!option.starts_with('-')) return std::nullopt;
  const bool is_short = !password_option_.empty() && option.starts_with(password_option_);
  const bool is_attached = is_short && option != password_option_;
  size_t start = start_of(option) + password_option_.size();
  if (!is_attached) {
    const size_t gap = is_quote(at(end_of(option))) ? end_of(option) + 1 : end_of(option);
    start = at(gap) == '\0' ? gap + 1 : skip(gap, " ,");
    if (start == gap || between(start, start + 2) == "--") return std::nullopt;
  }
  const bool is_whole = begins_argument(is_attached ? start_of(option) : start);
  const std::string_view enders = is_whole ? end_of_argument : end_of_word;
  const bool has_user =
      (is_short && password_option_ == "-u") || option == "--user" || option == "--proxy-user";
  // `docker run --user` takes two numbers.
  if (has_user) {
    const Found password = after_colon(value_at(start, enders));
    return password && is_number(*password) ? std::nullopt : password;
  }
  const std::string_view sample = between(start, start + longest_judged);
  if (!is_short && !is_credential(option, Scanner(sample, kind_).value_at(0, enders), kind_))
    return std::nullopt;
  return value_at(start, enders);
}

Scanner::Found Scanner::after_bearer(std::string_view word) const {
  if (!is_word(word, "bearer") || at(end_of(word)) != ' ') return std::nullopt;
  return value_at(end_of(word) + 1, end_of_word);
}

// Without the quotes around it, or the brackets of a list that has just the one.
std::string_view Scanner::value_at(size_t start, std::string_view enders) const {
  const size_t quote = skip(start, "[\\");
  if (enders == end_of_argument || !is_quote(at(quote)))
    return between(start, text_.find_first_of(enders, start));
  const bool is_escaped = quote > start && at(quote - 1) == '\\';
  size_t end = quote + 1;
  while (at(end) != '\0' && at(end) != at(quote)) end += at(end) == '\\' && !is_escaped ? 2 : 1;
  return between(quote + 1, is_escaped && at(end - 1) == '\\' ? end - 1 : end);
}

// The argument after a shell's -c is a command of its own, in which spaces part the words.
bool Scanner::begins_argument(size_t place) const {
  if (kind_ != Text::command || (place > 0 && at(place - 1) != '\0')) return false;
  if (place < 3) return true;
  const std::string_view earlier = between(text_.rfind('\0', place - 2) + 1, place - 1);
  return earlier.size() > 4 || !earlier.starts_with('-') || !earlier.ends_with('c');
}

size_t Scanner::skip(size_t from, std::string_view skipped) const {
  return std::min(text_.find_first_not_of(skipped, from), text_.size());
}

std::string_view Scanner::between(size_t start, size_t end) const {
  start = std::min(start, text_.size());
  return {text_.data() + start, std::clamp(end, start, text_.size()) - start};
}

}  // namespace skein::masking
