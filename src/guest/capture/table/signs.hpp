// What shows beforehand that a command may use an API. Every process of a recording gets a
// preloaded library, so none is preloaded without cause.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace skein::sources {

// Whether any of the names is in one of the command's first words, or near the start of a file that
// such a word names. That is where a script has its commands, and a program its libraries.
// The programs that such a script names by a path count too.
bool command_mentions(std::span<const std::string> command,
                      std::initializer_list<std::string_view> names);

// The first in the PATH; empty if there is none.
std::string find_program(const std::string& name);

}  // namespace skein::sources
