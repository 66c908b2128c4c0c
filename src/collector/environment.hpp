// What a program's environment needs so that it, and its GPU work, are recorded.
#pragma once

#include <string>
#include <vector>

namespace skein::collector {

// "NAME=value" for each variable to set, given this process's own environment.
std::vector<std::string> session_variables(const std::string& session_address);

// This process's environment, with those in it.
std::vector<std::string> environment_with(const std::vector<std::string>& variables);

}  // namespace skein::collector
