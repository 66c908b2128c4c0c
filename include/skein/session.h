/* Opens, closes and steers sessions from inside a program. docs/recording/sessions.md is the
 * manual.
 *
 * Those that return an int return 0, or an errno value; errno itself is left alone. With
 * -DSKEIN_DISABLE they do nothing and return 0. */
#ifndef SKEIN_SESSION_H
#define SKEIN_SESSION_H

#include <skein/abi.h>

/* NOLINTBEGIN(modernize-*): this header is also C. */
#ifndef SKEIN_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* Records this process, and those that it forks, into the file at `path`. `options` is null, or
 * options of `skein record` in one string: "--last 10s --slow-frame 50ms".
 * EBUSY: it is being recorded already. ENOENT: the `skein` program was not found. EIO: that
 * program refused, and has said why on standard error. */
SKEIN_API int skein_start(const char* path, const char* options);

/* Ends the session that skein_start() opened, and returns once its file is whole.
 * ENOENT: there is none. ETIMEDOUT: its collector is dead or stopped; the trace can still be read.
 */
SKEIN_API int skein_stop(void);

/* For every process of the session, and at once. Zones that have begun still get their ends.
 * These and skein_snapshot() are safe in signal handlers. */
SKEIN_API void skein_pause(void);
SKEIN_API void skein_resume(void);

/* Has the trace so far, or its last stretch, copied to a numbered file, and waits for that.
 * ENOENT: no session is open. ETIMEDOUT: as above. EIO: the file could not be written. */
SKEIN_API int skein_snapshot(void);

#ifdef __cplusplus
}
#endif

#else

static inline int skein_start(const char* path, const char* options) {
  (void)path;
  (void)options;
  return 0;
}
static inline int skein_stop(void) {
  return 0;
}
static inline void skein_pause(void) {}
static inline void skein_resume(void) {}
static inline int skein_snapshot(void) {
  return 0;
}

#endif
/* NOLINTEND(modernize-*) */

#endif
