/* Tracy's C macros, recorded by Skein. docs/recording/tracy.md says what becomes of each. */
#ifndef SKEIN_TRACY_C_H
#define SKEIN_TRACY_C_H

#include <stdint.h>

#include "skein_tracy.h"
#include "skein_tracy_locks.h"

/* NOLINTBEGIN(readability-identifier-naming,modernize-*,bugprone-reserved-identifier): Tracy's
 * names */
typedef uint64_t TracyCZoneCtx;
typedef struct skein_tracy_lock* TracyCLockCtx;
typedef struct skein_tracy_lock* TracyCSharedLockCtx;

#define TracyCZoneN(zone, name, active) \
  SKEIN_TRACY(TracyCZoneCtx zone = skein_tracy_begin(SKEIN_TRACY_SITE(name), active);)
#define TracyCZone(zone, active) TracyCZoneN(zone, __func__, active)
#define TracyCZoneEnd(zone) SKEIN_TRACY(SKEIN_ZONE_END(zone);)
#define TracyCZoneText(zone, text, size) SKEIN_TRACY(skein_tracy_text(zone, text, size);)
#define TracyCZoneName(zone, text, size) SKEIN_TRACY(skein_tracy_name(zone, text, size);)
#define TracyCZoneTextF(zone, ...) \
  SKEIN_TRACY(skein_tracy_format(zone, skein_tracy_text, __VA_ARGS__);)
#define TracyCZoneNameF(zone, ...) \
  SKEIN_TRACY(skein_tracy_format(zone, skein_tracy_name, __VA_ARGS__);)
#define TracyCZoneValue(zone, value) SKEIN_TRACY(skein_tracy_value(zone, value);)

#define TracyCFrameMarkNamed(name) SKEIN_TRACY(skein_tracy_frame(name);)
#define TracyCFrameMark TracyCFrameMarkNamed("frame")
#define TracyCFrameMarkStart(name) SKEIN_TRACY(skein_tracy_turn_frame(name, true);)
#define TracyCFrameMarkEnd(name) SKEIN_TRACY(skein_tracy_turn_frame(name, false);)

#define TracyCPlot(name, value) SKEIN_TRACY(skein_tracy_plot(name, skein_arg_double("", value));)
#define TracyCPlotF TracyCPlot
#define TracyCPlotI(name, value) SKEIN_TRACY(skein_tracy_plot(name, skein_arg_int("", value));)

#define TracyCMessage(text, size) SKEIN_TRACY(skein_tracy_message(text, size);)
#define TracyCMessageL(text) SKEIN_TRACY(skein_tracy_literal_message(text);)
#define TracyCAppInfo TracyCMessage

#define TracyCAllocN(address, size, pool) SKEIN_TRACY(skein_tracy_alloc(pool, address, size);)
#define TracyCFreeN(address, pool) SKEIN_TRACY(skein_tracy_free(pool, address);)
#define TracyCAlloc(address, size) TracyCAllocN(address, size, "default")
#define TracyCFree(address) TracyCFreeN(address, "default")

#define TracyCLockAnnounce(lock) SKEIN_TRACY((lock) = skein_tracy_new_lock(#lock);)
#define TracyCLockTerminate(lock) SKEIN_TRACY(free(lock);)
#define TracyCLockCustomName(lock, name, size) SKEIN_TRACY(skein_tracy_name_lock(lock, name, size);)
#define TracyCLockBeforeLock(lock) SKEIN_TRACY(skein_tracy_await_lock(lock);)
#define TracyCLockAfterLock(lock) SKEIN_TRACY(skein_tracy_hold_lock(lock);)
#define TracyCLockAfterTryLock(lock, is_taken) \
  SKEIN_TRACY((is_taken) ? skein_tracy_hold_lock(lock) : (void)0;)
#define TracyCLockAfterUnlock(lock) SKEIN_TRACY(skein_tracy_release_lock(lock);)
#define TracyCLockMark(lock)

#define TracyCSharedLockAnnounce TracyCLockAnnounce
#define TracyCSharedLockTerminate TracyCLockTerminate
#define TracyCSharedLockCustomName TracyCLockCustomName
#define TracyCSharedLockBeforeLock TracyCLockBeforeLock
#define TracyCSharedLockAfterLock TracyCLockAfterLock
#define TracyCSharedLockAfterTryLock TracyCLockAfterTryLock
#define TracyCSharedLockAfterUnlock TracyCLockAfterUnlock
#define TracyCSharedLockBeforeSharedLock TracyCLockBeforeLock
#define TracyCSharedLockAfterSharedLock TracyCLockAfterLock
#define TracyCSharedLockAfterTrySharedLock TracyCLockAfterTryLock
#define TracyCSharedLockAfterSharedUnlock TracyCLockAfterUnlock
#define TracyCSharedLockMark TracyCLockMark

#define TracyCFiberEnter(name) SKEIN_TRACY_FIBER(skein_tracy_enter_fiber(name);)
#define TracyCFiberLeave SKEIN_TRACY_FIBER(skein_fiber_leave();)

#define TracyCSetThreadName(name) SKEIN_TRACY(SKEIN_THREAD_NAME(name);)
#define TracyCIsConnected SKEIN_TRACY_OR(skein_tracy_is_on(), 0)
#define TracyCIsStarted SKEIN_TRACY_OR(skein_tracy_is_started(), 0)
#define ___tracy_startup_profiler() SKEIN_TRACY(skein_tracy_set_started(1))
#define ___tracy_shutdown_profiler() SKEIN_TRACY(skein_tracy_set_started(0))

/* The same with colours and depths of call stacks, which are dropped. */
#define TracyCZoneC(zone, color, active) TracyCZone(zone, active)
#define TracyCZoneS(zone, depth, active) TracyCZone(zone, active)
#define TracyCZoneCS(zone, color, depth, active) TracyCZone(zone, active)
#define TracyCZoneNC(zone, name, color, active) TracyCZoneN(zone, name, active)
#define TracyCZoneNS(zone, name, depth, active) TracyCZoneN(zone, name, active)
#define TracyCZoneNCS(zone, name, color, depth, active) TracyCZoneN(zone, name, active)
#define TracyCMessageC(text, size, color) TracyCMessage(text, size)
#define TracyCMessageS(text, size, depth) TracyCMessage(text, size)
#define TracyCMessageCS(text, size, color, depth) TracyCMessage(text, size)
#define TracyCMessageLC(text, color) TracyCMessageL(text)
#define TracyCMessageLS(text, depth) TracyCMessageL(text)
#define TracyCMessageLCS(text, color, depth) TracyCMessageL(text)
#define TracyCAllocS(address, size, depth) TracyCAlloc(address, size)
#define TracyCFreeS(address, depth) TracyCFree(address)
#define TracyCAllocNS(address, size, depth, pool) TracyCAllocN(address, size, pool)
#define TracyCFreeNS(address, depth, pool) TracyCFreeN(address, pool)
#define TracyCSecureAlloc TracyCAlloc
#define TracyCSecureFree TracyCFree
#define TracyCSecureAllocN TracyCAllocN
#define TracyCSecureFreeN TracyCFreeN

/* These concern only Tracy's window. */
#define TracyCZoneColor(zone, color)
#define TracyCPlotConfig(name, type, step, fill, color)
#define TracyCFrameImage(image, width, height, offset, flip)
/* NOLINTEND(readability-identifier-naming,modernize-*,bugprone-reserved-identifier) */

#endif
