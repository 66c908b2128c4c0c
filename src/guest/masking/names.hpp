// What the name of an option, a variable, a header or an argument tells of its value.
#pragma once

#include <cstdint>
#include <string_view>

namespace skein::masking {

enum class Text : uint8_t {
  command,  // words that each end in NUL, as /proc/PID/cmdline has them
  other,
};

// Whether a value under this name is a credential. In a command line a doubtful one counts, since
// no figure depends on it. Elsewhere "pass" is more likely a render pass, and "token" a word.
bool is_credential(std::string_view name, std::string_view value, Text kind);

// Whether the value is one word such as a machine would make up for a key.
bool looks_random(std::string_view value);

// Whether the word has the form that some service gives its access tokens.
bool is_access_token(std::string_view word);

// `lower_case` has no capitals.
bool is_word(std::string_view text, std::string_view lower_case);

}  // namespace skein::masking
