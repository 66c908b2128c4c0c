#include "masking/names.hpp"

#include <algorithm>
#include <initializer_list>

namespace skein::masking {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_small(char c) {
  return c >= 'a' && c <= 'z';
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_any(std::string_view part, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return is_word(part, word); });
}

bool ends_in_any(std::string_view part, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return part.size() >= word.size() && is_word({part.end() - word.size(), part.end()}, word);
  });
}

// Removes the last part of "api-key", "API_KEY" or "apiKey". Empty if none is left.
std::string_view take_last_part(std::string_view& name) {
  const auto is_letter = [](char c) { return is_capital(c) || is_small(c); };
  while (!name.empty() && !is_letter(name.back())) name.remove_suffix(1);
  size_t start = name.size();
  while (start > 0 && is_letter(name[start - 1])) {
    --start;
    if (start > 0 && is_capital(name[start]) && is_small(name[start - 1])) break;
  }
  const std::string_view part(name.begin() + start, name.end());
  name.remove_suffix(part.size());
  return part;
}

bool is_qualifier_of_credentials(std::string_view part) {
  return is_any(
      part,
      {"access",   "account", "admin",   "api",    "app",      "auth",         "basic",   "bearer",
       "client",   "db",      "deploy",  "github", "hf",       "encryption",   "license", "master",
       "mysql",    "oauth",   "private", "proxy",  "redis",    "refresh",      "root",    "secret",
       "security", "session", "signing", "smtp",   "database", "subscription", "user",    "amz"});
}

// Such as "--eos-token" and "time_to_first_token".
bool is_of_language_models(std::string_view part) {
  return is_any(part, {"bos", "cls", "end", "eos", "eot", "first", "image", "last", "mask", "max",
                       "new", "next", "num", "pad", "per", "sep", "start", "stop", "unk"});
}

bool is_one_word(std::string_view value, size_t least_size) {
  return value.size() >= least_size && value.find_first_of(" /") == std::string_view::npos;
}

}  // namespace

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {},
                            [](char c) { return is_capital(c) ? static_cast<char>(c | ' ') : c; });
}

bool is_credential(std::string_view name, std::string_view value, Text kind) {
  const bool is_command = kind == Text::command;
  const bool is_option = name.starts_with("--");
  const bool is_variable = std::ranges::none_of(name, is_small) && !name.starts_with('-');
  const bool is_switch = name.starts_with("--no-") || name.starts_with("--ask-");
  if (value.empty() || is_switch || is_any(value, {"true", "false", "null", "none"})) return false;

  const std::string_view last = take_last_part(name);
  const std::string_view before = take_last_part(name);
  if (ends_in_any(last, {"password", "passwd", "passphrase", "secret", "apikey", "accesskey",
                         "secretkey", "authorization", "requirepass", "masterauth", "storepass"}) ||
      is_any(last, {"credential", "credentials", "passin", "passout"}) ||
      (is_word(last, "base") && is_word(before, "key"))) {
    return true;
  }
  const bool is_qualified = is_qualifier_of_credentials(before);
  if (is_any(last, {"cookie", "cookies"})) return value.find('=') != std::string_view::npos;
  if (ends_in_any(last, {"token"})) {
    return is_qualified ||
           (!is_of_language_models(before) && (is_command || is_variable || is_one_word(value, 8)));
  }
  const bool is_long_variable = is_variable && !before.empty();
  if (is_any(last, {"key", "keys"})) {
    return is_qualified || is_long_variable ||
           (is_command && before.empty() && is_one_word(value, 16));
  }
  if (is_any(last, {"pass", "pw", "pwd", "auth", "pat"})) {
    const bool is_of_odbc = is_word(last, "pwd") && !value.starts_with('/');
    return is_qualified || is_long_variable || is_of_odbc || (is_option && before.empty());
  }
  // A signed address gives access to whoever has it.
  return is_any(last, {"sig", "signature"}) && (is_qualified || is_one_word(value, 40)) &&
         value.find_first_of("(<:") == std::string_view::npos;
}

bool is_access_token(std::string_view word) {
  constexpr size_t shortest = 20;
  if (word.size() < shortest || std::ranges::none_of(word, is_capital)) return false;
  const auto has_start = [&](std::string_view start) { return word.starts_with(start); };
  // A name from a program, such as hf_BertForMaskedLM_eval, has more underscores.
  if (has_start("hf_")) return word.size() >= 33 && std::ranges::count(word, '_') == 1;
  return std::ranges::any_of(word, is_digit) &&
         std::ranges::any_of(Words{"sk-", "sk_live_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_",
                                   "glpat-", "xoxb-", "xoxp-", "nvapi-", "AKIA", "AIza", "eyJ"},
                             has_start);
}

}  // namespace skein::masking
