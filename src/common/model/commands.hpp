// Command lines as a trace holds them: quoted as for a shell, and without their secrets.
#pragma once

#include <span>
#include <string>

namespace skein {

std::string command_text(std::span<const std::string> words);
// From words that each end in NUL, as /proc/PID/cmdline has them.
std::string command_text(std::string_view packed_words);

// For a command that another tool, or an earlier release, has stored. Returns how many secrets it
// had. One without any stays as it is.
size_t mask_command(std::string& command);

}  // namespace skein
