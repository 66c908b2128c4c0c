#include "model/commands.hpp"

#include "base/text.hpp"
#include "masking/scanner.hpp"

namespace skein {
namespace {

// Undoes a shell's quoting. A quote that is never closed lasts to the end.
std::string packed_words_of(std::string_view command) {
  std::string packed;
  char quote = 0;
  for (size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote != 0 ? c == quote : c == '\'' || c == '"') {
      quote = quote == 0 ? c : '\0';
    } else if (c == '\\' && quote != '\'' && at + 1 < command.size()) {
      packed += command[++at];
    } else if (c != ' ' || quote != 0) {
      packed += c;
    } else if (at > 0 && command[at - 1] != ' ') {
      packed += '\0';
    }
  }
  return packed;
}

}  // namespace

std::string command_text(std::span<const std::string> words) {
  std::string packed;
  for (const std::string& word : words) packed.append(word) += '\0';
  return command_text(packed);
}

std::string command_text(std::string_view packed_words) {
  std::string masked;
  masking::mask(packed_words, masking::Text::command,
                [&](std::string_view piece) { masked += piece; });
  return shell_command(masked);
}

size_t mask_command(std::string& command) {
  std::string packed = packed_words_of(command);
  // A recording keeps 4 KiB of a command, so only a long one may be cut off inside its last word.
  if (packed.size() < 4000) packed += '\0';
  const size_t count = masking::mask(packed, masking::Text::command, [](std::string_view) {});
  if (count > 0) command = command_text(packed);
  return count;
}

}  // namespace skein
