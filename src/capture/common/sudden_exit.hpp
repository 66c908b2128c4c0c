// _exit() runs no exit handlers, and is how Python's workers end.
#pragma once

namespace skein::capture {

// Has _exit() call `finish` first, and wait a second for it at most. It runs on a thread of its
// own, since the caller may be a signal handler. Only a library's first call in each process
// counts, and a forked child has to make its own.
void before_sudden_exit(void (*finish)());

}  // namespace skein::capture
