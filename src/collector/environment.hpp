// What a program's environment needs so that it, and its GPU work, are recorded.
#pragma once

#include <string>
#include <vector>

#include "collector/options.hpp"

namespace skein::collector {

// "NAME=value" for each variable to set, given this process's own environment. `command` is the
// program's, as far as it is known. The session's address comes first, where libskein looks for it.
std::vector<std::string> session_variables(const std::string& session_address,
                                           const Options& options,
                                           const std::vector<std::string>& command);

// This process's environment, with those in it.
std::vector<std::string> environment_with(const std::vector<std::string>& variables);

}  // namespace skein::collector
