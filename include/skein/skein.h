/* Skein's instrumentation API, for C11 and C++17 or later. docs/recording/api.md is the manual.
 *
 * Use the macros: each tests one flag, and evaluates its arguments only while a session is open.
 * Everything here may be called from any thread, leaves errno alone and cannot fail.
 * -DSKEIN_DISABLE removes it all, along with the need to link libskein. */
#ifndef SKEIN_SKEIN_H
#define SKEIN_SKEIN_H

#include <skein/abi.h>
#include <skein/detail.h>
#include <skein/session.h>

/* The category of the events that follow. Define it before this header, or redefine it after. */
#ifndef SKEIN_CATEGORY
#define SKEIN_CATEGORY ""
#endif

/* Below, `name` and `category` are compile-time strings. The _DYNAMIC macros take any string as
 * the name, and copy it. `args...` stands for any number of skein_arg values. */

/* SKEIN_ZONE(name, args...): a zone from here to the end of the scope. */
#define SKEIN_ZONE(...) SKEIN_DETAIL_SCOPE(SKEIN_ZONE_BEGIN(__VA_ARGS__))
#define SKEIN_ZONE_IN(category, ...) SKEIN_DETAIL_SCOPE(SKEIN_ZONE_BEGIN_IN(category, __VA_ARGS__))
#define SKEIN_ZONE_DYNAMIC(...) SKEIN_DETAIL_SCOPE(SKEIN_ZONE_BEGIN_DYNAMIC(__VA_ARGS__))

/* id = SKEIN_ZONE_BEGIN(name, args...): a zone that lasts until SKEIN_ZONE_END(id) is called on
 * the same thread. Zones end in the reverse of the order in which they began. */
#define SKEIN_ZONE_BEGIN(...) SKEIN_ZONE_BEGIN_IN(SKEIN_CATEGORY, __VA_ARGS__)
#define SKEIN_ZONE_BEGIN_IN(category, ...) \
  SKEIN_DETAIL_ZONE(category, __VA_ARGS__, skein_detail_no_arg())
#define SKEIN_ZONE_BEGIN_DYNAMIC(...) \
  SKEIN_DETAIL_DYNAMIC(skein_zone_begin_named, __VA_ARGS__, skein_detail_no_arg())
#define SKEIN_ZONE_END(id) SKEIN_DETAIL_END(skein_zone_end, id)

/* SKEIN_ZONE_ARGS(id, args...): adds arguments to a zone that is open on this thread. */
#define SKEIN_ZONE_ARGS(id, ...) SKEIN_DETAIL_ANNOTATE(id, __VA_ARGS__, skein_detail_no_arg())

/* id = SKEIN_ASYNC_BEGIN(name, args...): a zone that may overlap others and end on any thread. */
#define SKEIN_ASYNC_BEGIN(...) \
  SKEIN_DETAIL_STATIC(skein_async_begin, __VA_ARGS__, skein_detail_no_arg())
#define SKEIN_ASYNC_BEGIN_DYNAMIC(...) \
  SKEIN_DETAIL_DYNAMIC(skein_async_begin, __VA_ARGS__, skein_detail_no_arg())
#define SKEIN_ASYNC_END(id) SKEIN_DETAIL_END(skein_async_end, id)

/* SKEIN_MARK(name, args...): an instant on this thread. Its value is the mark's id. */
#define SKEIN_MARK(...) SKEIN_DETAIL_STATIC(skein_mark, __VA_ARGS__, skein_detail_no_arg())
#define SKEIN_MARK_DYNAMIC(...) SKEIN_DETAIL_DYNAMIC(skein_mark, __VA_ARGS__, skein_detail_no_arg())

/* SKEIN_MESSAGE(text, args...): a line of log, from any string. */
#define SKEIN_MESSAGE(...) SKEIN_DETAIL_DYNAMIC(skein_message, __VA_ARGS__, skein_detail_no_arg())

/* The boundary between two frames. Each name is a series of its own. */
#define SKEIN_FRAME() SKEIN_FRAME_NAMED("frame")
#define SKEIN_FRAME_NAMED(...) SKEIN_DETAIL_STATIC(skein_frame, __VA_ARGS__, skein_detail_no_arg())

/* The value, integer or floating, that one of the process's counters has from now on. */
#define SKEIN_COUNTER(name, value) SKEIN_DETAIL_COUNTER(name, skein_detail_no_text(), value)
#define SKEIN_COUNTER_DYNAMIC(name, value) SKEIN_DETAIL_COUNTER("", skein_text_of(name), value)

/* Memory was taken from a pool, or given back. An address is a pointer, or any other number that
 * tells the pool's blocks apart. */
#define SKEIN_ALLOC(pool, address, bytes) \
  SKEIN_DETAIL_ALLOC(pool, skein_detail_no_text(), address, bytes)
#define SKEIN_FREE(pool, address) SKEIN_DETAIL_FREE(pool, skein_detail_no_text(), address)
#define SKEIN_ALLOC_DYNAMIC(pool, address, bytes) \
  SKEIN_DETAIL_ALLOC("", skein_text_of(pool), address, bytes)
#define SKEIN_FREE_DYNAMIC(pool, address) SKEIN_DETAIL_FREE("", skein_text_of(pool), address)

/* An arrow from one zone or mark to another. Either may have ended, on any thread. */
#define SKEIN_LINK(from, to) SKEIN_DETAIL_LINK(from, to)

/* Names this thread, from any string. The name is remembered for sessions that open later. */
#define SKEIN_THREAD_NAME(name) SKEIN_DETAIL_CALL(skein_thread_name(skein_text_of(name)))

/* Typed arguments. Keys and texts are copied when the event is recorded. */

static inline skein_arg skein_arg_int(const char* key, int64_t value) {
  skein_arg arg = skein_detail_arg(key, SKEIN_TYPE_INT);
  arg.value.i = value;
  return arg;
}

static inline skein_arg skein_arg_uint(const char* key, uint64_t value) {
  skein_arg arg = skein_detail_arg(key, SKEIN_TYPE_UINT);
  arg.value.u = value;
  return arg;
}

static inline skein_arg skein_arg_double(const char* key, double value) {
  skein_arg arg = skein_detail_arg(key, SKEIN_TYPE_DOUBLE);
  arg.value.d = value;
  return arg;
}

static inline skein_arg skein_arg_bool(const char* key, bool value) {
  skein_arg arg = skein_detail_arg(key, SKEIN_TYPE_BOOL);
  arg.value.u = value ? 1 : 0; /* NOLINT(*-bool-conversion): in C every condition is an int */
  return arg;
}

static inline skein_arg skein_arg_text(const char* key, const char* value) {
  skein_arg arg = skein_detail_arg(key, SKEIN_TYPE_TEXT);
  arg.value.text = skein_text_of(value);
  return arg;
}

#endif
