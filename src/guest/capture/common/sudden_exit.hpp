// _exit() runs no exit handlers, and is how Python's workers end.
#pragma once

#include <cstdint>

namespace skein::capture {

// Has _exit() and quick_exit() call `finish` first, and wait a second for it at most. It runs on a
// thread of its own, since the caller may be a signal handler. Only a library's first call in each
// process counts, and a forked child has to make its own.
void before_sudden_exit(void (*finish)());

// How long an ending process waits for work that is still in flight. In a sudden exit that is no
// time at all, since the program's other threads run on meanwhile.
int64_t exit_grace_ns();

}  // namespace skein::capture
