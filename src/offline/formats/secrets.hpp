// Traces in the wild carry dumps of the environment, and with them access tokens.
#pragma once

#include <string_view>

#include "model/findings.hpp"

namespace skein {

// Whether an argument is such a dump, or is JSON that holds one.
bool is_environment_dump(std::string_view key, std::string_view text);

void count_environment_dumps(Findings& findings, uint64_t count);

}  // namespace skein
