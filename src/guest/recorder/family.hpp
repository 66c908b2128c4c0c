// Tells the trace who a process is, and whose child.
#pragma once

#include "recorder/lane.hpp"

namespace skein::recorder {

// Also describes the ancestors between it and the session's first process: shells and launchers
// that do not use libskein, and that may be gone before the collector could look.
void describe_family(Lane& lane, const Membership& membership);

// For a process that has no session to join: if it descends from `skein record`, lets that know.
void tell_of_exclusion();

}  // namespace skein::recorder
