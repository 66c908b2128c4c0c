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

// Whether more than a passphrase follows the first word, as in "x python a.py" or "x host=db".
bool goes_on_as_command(std::string_view text) {
  text = {text.data(), std::min(text.find('\0'), text.size())};
  const size_t space = text.find(' ');
  return text.find_first_of("=/.", space) != std::string_view::npos ||
         text.find(" -") != std::string_view::npos;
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
      if (at(place_) == ';' || at(place_) == '|' || at(place_) == '&') password_option_ = {};
      ++place_;
      continue;
    }
    const std::string_view word = between(start, place_);
    if (const Found found = secret_at(word); found && !found->empty()) {
      place_ = end_of(*found);
      if (word.starts_with(password_option_)) password_option_ = {};
      return found;
    }
    note_program(word);
  }
  return std::nullopt;
}

Scanner::Found Scanner::secret_at(std::string_view word) const {
  Found found = is_access_token(word) ? word : in_address(word);
  if (!found) found = in_assignment(word);
  if (!found) found = after_option(word);
  if (!found) found = after_keyword(word);
  return found ? found : in_pair(word);
}

void Scanner::note_program(std::string_view word) {
  const char next = at(end_of(word));
  if (next != '\0' && next != ' ' && !is_quote(next)) return;
  const auto* known = std::ranges::find(password_options, word, &ShortOption::program);
  if (known != password_options.end()) password_option_ = known->option;
}

// People leave "/" and "@" in a password unescaped, so it reaches to the last "@". But what has a
// dot or a port before a "/" is the host, and a later "@" is then of the path.
Scanner::Found Scanner::in_address(std::string_view scheme) const {
  const size_t start = end_of(scheme) + 3;
  if (between(end_of(scheme), start) != "://") return in_data_source_name(scheme);
  std::string_view rest = between(start, start + 4 * longest_judged);
  rest = between(start, start + std::min(rest.find_first_of(end_of_word), rest.size()));
  const size_t first = rest.find_first_of(":/@[");
  if (first == std::string_view::npos) return std::nullopt;
  if (rest.find("@sha256:") != std::string_view::npos) return std::nullopt;  // an image's digest
  // A token may stand in place of both user and password.
  const bool has_no_user = first >= 20 || scheme.starts_with("redis");
  if (rest[first] == '@' && has_no_user) return between(start, start + first);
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

// Go's driver for MySQL takes "user:password@tcp(host)".
Scanner::Found Scanner::in_data_source_name(std::string_view user) const {
  const size_t start = end_of(user) + 1;
  if (at(start - 1) != ':') return std::nullopt;
  const std::string_view rest = between(start, start + longest_judged);
  const size_t end = rest.find("@tcp(");
  if (end == std::string_view::npos || end > rest.find_first_of(end_of_word)) return std::nullopt;
  return between(start, start + end);
}

// NAME=VALUE, NAME: VALUE, and "NAME": "VALUE" even inside another string.
Scanner::Found Scanner::in_assignment(std::string_view name) const {
  const size_t sign = skip(skip(end_of(name), "\\\"'"), " ");
  if ((at(sign) != '=' && at(sign) != ':') || at(sign + 1) == at(sign)) return std::nullopt;
  const bool is_spaced = at(sign) == ':' || at(sign - 1) == ' ';
  const size_t start = is_spaced ? skip(sign + 1, " ") : sign + 1;
  // "auth.py:check_password:12" is a place in a program, and "X-Api-Key:x" a header.
  const bool is_bare_colon = at(sign) == ':' && start == sign + 1 && !is_quote(at(sign - 1));
  if (is_bare_colon && kind_ == Text::other && name.find('-') == std::string_view::npos)
    return std::nullopt;
  const char before = start_of(name) == 0 ? '\0' : at(start_of(name) - 1);
  const bool is_in_address = before == '?' || before == '&';
  const std::string_view sample = between(start, start + longest_judged);
  if (!is_credential(name, Scanner(sample, kind_).value_at(0, end_of_word),
                     is_in_address ? Text::command : kind_))
    return std::nullopt;

  std::string_view enders = end_of_word;
  if (at(sign) == ':') enders = is_quote(at(sign - 1)) ? end_of_item : end_of_line;
  if (is_in_address || before == ';') enders = end_of_parameter;
  if (begins_argument(start_of(name)) && (name.starts_with('-') || !goes_on_as_command(sample)))
    enders = end_of_argument;
  return value_at(start, enders);
}

// --NAME VALUE, also as neighbours in a list.
Scanner::Found Scanner::after_option(std::string_view option) const {
  // Some tools take a setting's name as a word, as in "configure set aws_secret_access_key x".
  const bool is_setting =
      kind_ == Text::command && at(end_of(option)) == '\0' && begins_argument(start_of(option)) &&
      std::ranges::count(option, '_') > 1 && option.find('.') == std::string_view::npos;
  if (!option.starts_with('-') && !is_setting) return std::nullopt;
  const bool is_bundled =
      password_option_ == "-u" && !option.starts_with("--") && option.ends_with('u');
  const bool is_short =
      is_bundled || (!password_option_.empty() && option.starts_with(password_option_));
  const bool is_attached = is_short && !is_bundled && option != password_option_;
  size_t start = start_of(option) + password_option_.size();
  if (!is_attached) {
    const size_t gap = is_quote(at(end_of(option))) ? end_of(option) + 1 : end_of(option);
    start = at(gap) == '\0' ? gap + 1 : skip(gap, " ,");
    if (start == gap || between(start, start + 2) == "--") return std::nullopt;
  }
  const bool is_whole = begins_argument(is_attached ? start_of(option) : start);
  const std::string_view enders = is_whole ? end_of_argument : end_of_word;
  // Docker's --user has a group after the colon.
  if (password_option_ == "-u" && (is_short || option == "--user" || option == "--proxy-user"))
    return after_colon(value_at(start, enders));
  const std::string_view sample = between(start, start + longest_judged);
  if (!is_short && !is_credential(option, Scanner(sample, kind_).value_at(0, enders), kind_))
    return std::nullopt;
  return with_further_keys(value_at(start, enders));
}

// An option may take several, as vLLM's --api-key does. They become one mask.
std::string_view Scanner::with_further_keys(std::string_view first) const {
  size_t end = end_of(first);
  while (kind_ == Text::command && at(end) == '\0' && end + 1 < text_.size()) {
    const std::string_view next = value_at(end + 1, end_of_argument);
    const bool is_alike =
        looks_random(next) && looks_random(first) && next.size() + 4 >= first.size();
    if (!is_alike || next.starts_with('-') || next.find_first_of("=:") != std::string_view::npos)
      break;
    end = end_of(next);
  }
  return between(start_of(first), end);
}

// "Bearer x", SQL's "PASSWORD 'x'", and "wandb login x".
Scanner::Found Scanner::after_keyword(std::string_view word) const {
  const size_t start = end_of(word) + 1;
  if (at(start - 1) != ' ' && at(start - 1) != '\0') return std::nullopt;
  if (is_word(word, "password") && at(start) == '\'') return value_at(start, end_of_word);
  if (!is_word(word, "bearer") && word != "login") return std::nullopt;
  const std::string_view value = value_at(start, end_of_word);
  const bool is_key = word == "login"
                          ? value.size() >= 32 && looks_random(value) && !value.starts_with('-')
                          : word == "Bearer" || looks_random(value);
  return is_key ? Found(value) : std::nullopt;
}

// Headers in a list: ('X-Api-Key', 'x') or {"name": "X-Api-Key", "value": "x"}.
Scanner::Found Scanner::in_pair(std::string_view name) const {
  if (!is_quote(at(end_of(name))) || at(end_of(name) + 1) != ',') return std::nullopt;
  size_t start = skip(end_of(name) + 2, " b");
  constexpr std::string_view label = "value";
  if (between(start + 1, start + 1 + label.size()) == label) {
    start = skip(start + label.size() + 2, ": ");
  } else if (name.find('-') == std::string_view::npos && !is_word(name, "authorization")) {
    return std::nullopt;  // it may be a list of names
  }
  const std::string_view sample = between(start, start + longest_judged);
  if (!is_quote(at(start)) ||
      !is_credential(name, Scanner(sample, kind_).value_at(0, end_of_word), kind_))
    return std::nullopt;
  return value_at(start, end_of_word);
}

// Without the quotes around it. Of a list of strings, it is all from the first to the last.
std::string_view Scanner::value_at(size_t start, std::string_view enders) const {
  const size_t quote = skip(start, "[\\");
  if (enders == end_of_argument || !is_quote(at(quote)))
    return between(start, text_.find_first_of(enders, start));
  const bool is_escaped = quote > start && at(quote - 1) == '\\';
  size_t end = quote + 1;
  while (at(end) != '\0' && at(end) != at(quote)) end += at(end) == '\\' && !is_escaped ? 2 : 1;
  if (at(start) == '[' && at(end + 1) == ',') {
    const size_t close = text_.find_first_of("]\0"sv, end);
    end = std::max(end, text_.rfind(at(quote), close));
  }
  return between(quote + 1, is_escaped && at(end - 1) == '\\' ? end - 1 : end);
}

// The argument after a shell's -c is a command of its own, in which spaces part the words.
bool Scanner::begins_argument(size_t place) const {
  if (kind_ != Text::command || (place > 0 && at(place - 1) != '\0')) return false;
  if (place < 3) return true;
  const std::string_view earlier = between(text_.rfind('\0', place - 2) + 1, place - 1);
  return earlier.starts_with("--") || !earlier.starts_with('-') || !earlier.ends_with('c');
}

size_t Scanner::skip(size_t from, std::string_view skipped) const {
  return std::min(text_.find_first_not_of(skipped, from), text_.size());
}

std::string_view Scanner::between(size_t start, size_t end) const {
  start = std::min(start, text_.size());
  return {text_.data() + start, std::clamp(end, start, text_.size()) - start};
}

}  // namespace skein::masking
