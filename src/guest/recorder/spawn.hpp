// Starts the collector for a session that a program opens itself.
#pragma once

#include <array>

namespace skein::recorder {

// What `skein collect` answers: the variables that a process of the session needs, each as
// "NAME=value" and a NUL, and then a further NUL. The first is live::session_variable.
using CollectorReply = std::array<char, 16384>;

// The collector is nobody's child, so the program gets no SIGCHLD for it and cannot wait for it.
// With `may_join`, a session that is already recording into `path` will do. Call it only while
// Uninterrupted. Returns 0 or an errno value, as skein_start() does.
int spawn_collector(const char* path, const char* options, bool may_join, CollectorReply& reply);

}  // namespace skein::recorder
