/* What Tracy's C macros for locks expand to: the events of <skein/mutex.hpp>, around a lock of the
 * program's own. Nothing here is for programs to use. */
#ifndef SKEIN_TRACY_LOCKS_H
#define SKEIN_TRACY_LOCKS_H

#include "skein_tracy.h"

#ifdef TRACY_ENABLE
/* NOLINTBEGIN(modernize-*,misc-definitions-in-headers,*-bool-conversion): this header is also C. */
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SKEIN_TRACY_LOCK_NAME = 128, SKEIN_TRACY_HOLDS = 20 };

struct skein_tracy_lock {
  char wait_name[SKEIN_TRACY_LOCK_NAME];
  char hold_name[SKEIN_TRACY_LOCK_NAME];
};

struct skein_tracy_hold {
  uint64_t lock; /* its address, or 0 */
  uint64_t depth;
  skein_id zone;
};

/* Kept by the holder: a release is told only afterwards, when the lock may have another. It fits
 * skein_fiber_storage(). */
struct skein_tracy_holder {
  skein_id wait;
  struct skein_tracy_hold holds[SKEIN_TRACY_HOLDS];
};
__attribute__((weak)) SKEIN_API __thread struct skein_tracy_holder skein_tracy_thread;

/* Out of line, since a compiler may keep the address of a thread's variable while a fiber moves. */
__attribute__((noinline, unused)) static struct skein_tracy_holder* skein_tracy_this_holder(void) {
  void* of_fiber = skein_fiber_storage();
  return of_fiber ? (struct skein_tracy_holder*)of_fiber : &skein_tracy_thread;
}

static inline struct skein_tracy_hold* skein_tracy_hold_of(struct skein_tracy_holder* holder,
                                                           const struct skein_tracy_lock* lock) {
  for (int i = 0; i < SKEIN_TRACY_HOLDS; ++i) {
    if (holder->holds[i].lock == (uintptr_t)lock) return &holder->holds[i];
  }
  return SKEIN_DETAIL_NULL;
}

static inline void skein_tracy_name_lock(struct skein_tracy_lock* lock, const char* name,
                                         size_t size) {
  const size_t room = SKEIN_TRACY_LOCK_NAME - sizeof "wait: ";
  const int length = (int)(size < room ? size : room);
  if (!lock) return;
  snprintf(lock->wait_name, sizeof lock->wait_name, "wait: %.*s", length, name);
  snprintf(lock->hold_name, sizeof lock->hold_name, "hold: %.*s", length, name);
}

static inline struct skein_tracy_lock* skein_tracy_new_lock(const char* name) {
  struct skein_tracy_lock* lock = (struct skein_tracy_lock*)malloc(sizeof *lock);
  skein_tracy_name_lock(lock, name, __builtin_strlen(name));
  return lock;
}

static inline skein_id skein_tracy_lock_event(skein_id (*begin)(skein_site*, skein_text,
                                                                const skein_arg*),
                                              const struct skein_tracy_lock* lock,
                                              const char* name) {
  static skein_site site = {"", "lock", "", "", 0, 0};
  const skein_arg identity[] = {skein_arg_uint("lock", (uintptr_t)lock), skein_detail_no_arg()};
  return begin(&site, skein_text_of(name), identity);
}

static inline void skein_tracy_await_lock(const struct skein_tracy_lock* lock) {
  if (!lock || !skein_tracy_is_on()) return;
  skein_tracy_this_holder()->wait =
      skein_tracy_lock_event(skein_zone_begin_named, lock, lock->wait_name);
}

static inline void skein_tracy_hold_lock(const struct skein_tracy_lock* lock) {
  struct skein_tracy_holder* holder = skein_tracy_this_holder();
  struct skein_tracy_hold* hold = SKEIN_DETAIL_NULL;
  SKEIN_ZONE_END(holder->wait);
  holder->wait = 0;
  if (!lock || !skein_tracy_is_on()) return;
  hold = skein_tracy_hold_of(holder, lock);
  if (!hold) hold = skein_tracy_hold_of(holder, SKEIN_DETAIL_NULL);
  if (!hold || hold->depth++ != 0) return;
  hold->lock = (uintptr_t)lock;
  hold->zone = skein_tracy_lock_event(skein_async_begin, lock, lock->hold_name);
}

static inline void skein_tracy_release_lock(const struct skein_tracy_lock* lock) {
  struct skein_tracy_hold* hold = skein_tracy_hold_of(skein_tracy_this_holder(), lock);
  if (!lock || !hold || --hold->depth != 0) return;
  hold->lock = 0;
  SKEIN_ASYNC_END(hold->zone);
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,misc-definitions-in-headers,*-bool-conversion) */
#endif

#endif
