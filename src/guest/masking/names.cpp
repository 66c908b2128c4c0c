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
      {"access",  "account", "admin",  "amz",          "anthropic", "api",   "app",    "auth",
       "aws",     "basic",   "bearer", "client",       "database",  "db",    "deploy", "encryption",
       "github",  "hf",      "hub",    "license",      "master",    "mysql", "oauth",  "openai",
       "pg",      "private", "proxy",  "redis",        "refresh",   "root",  "secret", "security",
       "session", "signing", "smtp",   "subscription", "user",      "wandb"});
}

// Such as "--eos-token", "time_to_first_token", "SORT_KEY" and "FORWARD_PASS".
bool is_harmless_qualifier(std::string_view part) {
  return is_any(part,
                {"backward", "bos",   "cache",  "cls",   "end",       "eos",  "eot",     "first",
                 "forward",  "image", "input",  "label", "last",      "mask", "max",     "new",
                 "next",     "num",   "output", "pad",   "partition", "per",  "primary", "public",
                 "render",   "sep",   "sort",   "start", "stop",      "unk"});
}

// The last part of a name that only speaks of a credential, as in "--password-file".
bool is_about_a_credential(std::string_view part) {
  return is_any(part, {"command", "dir", "endpoint", "env", "file", "format", "header", "id", "ids",
                       "mode", "name", "path", "policy", "prompt", "stdin", "type", "url"});
}

bool is_always_secret(std::string_view part, std::string_view before) {
  return ends_in_any(part, {"password", "passwd", "passphrase", "secret", "apikey", "accesskey",
                            "authkey", "privatekey", "secretkey", "authorization", "requirepass",
                            "masterauth", "storepass"}) ||
         is_any(part, {"credential", "credentials", "creds", "jwt", "passin", "passout"}) ||
         (is_word(part, "base") && is_word(before, "key"));
}

// As in "DB_PASSWORD_PROD" and "HF_TOKEN_READ". `name` is without its last part.
bool has_secret_part(std::string_view name, bool is_variable) {
  for (std::string_view part = take_last_part(name); !part.empty();) {
    const std::string_view before = take_last_part(name);
    if (is_always_secret(part, before)) return true;
    if (is_any(part, {"key", "token"}) && is_qualifier_of_credentials(before)) return true;
    if (is_variable && is_word(part, "token") && !is_harmless_qualifier(before)) return true;
    part = before;
  }
  return false;
}

bool is_one_word(std::string_view value, size_t least_size) {
  return value.size() >= least_size && value.find_first_of(" /") == std::string_view::npos;
}

// A signed address gives access to whoever has it. A function's signature does not.
bool signs_an_address(std::string_view qualifier, std::string_view signature) {
  return (is_qualifier_of_credentials(qualifier) || is_one_word(signature, 40)) &&
         signature.find_first_of("(<:") == std::string_view::npos;
}

bool is_small_number(std::string_view value) {
  return value.size() <= 5 && std::ranges::all_of(value, is_digit);
}

}  // namespace

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {},
                            [](char c) { return is_capital(c) ? static_cast<char>(c | ' ') : c; });
}

bool looks_random(std::string_view value) {
  return is_one_word(value, 8) && value.find('.') == std::string_view::npos &&
         (value.size() >= 20 || std::ranges::any_of(value, is_digit));
}

bool is_credential(std::string_view name, std::string_view value, Text kind) {
  const bool is_option = name.starts_with("--");
  const bool is_command = kind == Text::command || is_option;
  const bool is_variable = std::ranges::none_of(name, is_small) && !name.starts_with('-');
  const bool is_switch = name.starts_with("--no-") || name.starts_with("--ask-");
  if (value.empty() || is_switch || is_any(value, {"true", "false", "null", "none"})) return false;

  const std::string_view last = take_last_part(name);
  const std::string_view start = name;
  const std::string_view before = take_last_part(name);
  if (is_always_secret(last, before)) return true;
  if (is_any(last, {"cookie", "cookies"})) return value.find('=') != std::string_view::npos;
  if (is_any(last, {"sig", "signature"})) return signs_an_address(before, value);

  const bool is_token = ends_in_any(last, {"token"});
  const bool is_key = is_any(last, {"key", "keys"});
  if (!is_token && !is_key && !is_any(last, {"pass", "pw", "pwd", "auth", "pat"})) {
    return (is_command || is_variable) && !is_about_a_credential(last) && !is_small_number(value) &&
           !value.starts_with('/') && has_secret_part(start, is_variable);
  }
  if (is_qualifier_of_credentials(before)) return true;
  if (is_harmless_qualifier(before)) return false;
  if (is_token) return is_command || is_variable || looks_random(value);
  if (is_variable && !before.empty()) return true;
  if (is_key) return is_command && looks_random(value);
  // ODBC says Pwd, and OpenSSL takes "-pass pass:WORD".
  return (is_word(last, "pwd") && !value.starts_with('/')) || value.starts_with("pass:") ||
         (is_option && (before.empty() || !is_small_number(value)));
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
