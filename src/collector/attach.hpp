// Records a process that is already running: all of `skein record --pid` but its words.
#pragma once

#include "collector/record.hpp"

namespace skein::collector {

// Until the duration is over, a signal asks this process to end, or that one and its descendants
// have ended. Throws an Error if it may not be looked at.
void attach(Options options, int64_t pid, const RecordHooks& hooks);

}  // namespace skein::collector
