// The collector of a session that a program opens itself.
#pragma once

#include <cstdint>

#include "collector/options.hpp"

namespace skein::collector {

// Answers on standard output, as recorder/spawn.hpp describes, and lets go of all that it has
// inherited. Returns when the session's last process has ended. Throws only before it answers.
void collect_for(int64_t owner_pid, const Options& options, bool may_join);

}  // namespace skein::collector
