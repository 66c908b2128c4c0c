/* The types and functions that libskein exports. Programs use them through the macros of
 * <skein/skein.h>; bindings for other languages call them directly. */
#ifndef SKEIN_ABI_H
#define SKEIN_ABI_H

/* NOLINTBEGIN(modernize-*): this header is also C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SKEIN_API __attribute__((visibility("default")))

/* A call that goes straight through the GOT saves every zone two jumps. */
#if __has_attribute(noplt)
#define SKEIN_HOT_API SKEIN_API __attribute__((noplt))
#else
#define SKEIN_HOT_API SKEIN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Names one recorded event. Zero is an event that was not recorded; every function accepts it. */
typedef uint64_t skein_id;

/* Any bytes, with no terminator. */
typedef struct skein_text {
  const char* data;
  size_t size;
} skein_text;

/* A place in the source. libskein copies the strings on first use; a null one reads as empty. */
typedef struct skein_site {
  const char* name;
  const char* category;
  const char* function;
  const char* file;
  uint32_t line;
  uint64_t state; /* zero at first, and from then on libskein's */
} skein_site;

enum { SKEIN_TYPE_INT, SKEIN_TYPE_UINT, SKEIN_TYPE_DOUBLE, SKEIN_TYPE_BOOL, SKEIN_TYPE_TEXT };

/* A list of arguments is null, or an array whose last element has a null key. */
typedef struct skein_arg {
  const char* key;
  uint32_t type;
  union {
    skein_text text;
    int64_t i;
    uint64_t u; /* also a bool */
    double d;
  } value;
} skein_arg;

/* Non-zero while a session is open. Read it with a relaxed atomic load. */
SKEIN_API extern int skein_session_open;

SKEIN_HOT_API skein_id skein_zone_begin(skein_site* site);
SKEIN_API void skein_zone_args(skein_id zone, const skein_arg* args);
SKEIN_HOT_API void skein_zone_end(skein_id zone);

/* In these, a `name` whose data is null stands for the site's name. */
SKEIN_API skein_id skein_zone_begin_named(skein_site* site, skein_text name, const skein_arg* args);
SKEIN_API skein_id skein_async_begin(skein_site* site, skein_text name, const skein_arg* args);
SKEIN_API skein_id skein_mark(skein_site* site, skein_text name, const skein_arg* args);
SKEIN_API skein_id skein_message(skein_site* site, skein_text name, const skein_arg* args);
SKEIN_API skein_id skein_frame(skein_site* site, skein_text name, const skein_arg* args);
SKEIN_API void skein_counter(skein_site* site, skein_text name, skein_arg number);

/* Here the name is that of the pool. */
SKEIN_API void skein_alloc(skein_site* site, skein_text name, uint64_t address, uint64_t bytes);
SKEIN_API void skein_free(skein_site* site, skein_text name, uint64_t address);

SKEIN_API void skein_async_end(skein_id zone);
SKEIN_API void skein_link(skein_id from, skein_id to);
SKEIN_API void skein_thread_name(skein_text name);

/* Gives an open zone of this thread another name, which is also its argument `name`. */
SKEIN_API void skein_zone_rename(skein_id zone, skein_text name);

/* Until it leaves or enters another, the thread records on the fiber's own track. A fiber is told
 * by the address and the text of its name. */
SKEIN_API void skein_fiber_enter(const char* name);
SKEIN_API void skein_fiber_leave(void);
/* 64 words for <tracy/TracyC.h>, which are zero at first and follow the fiber. Null outside one. */
SKEIN_API uint64_t* skein_fiber_storage(void);

/* The table of functions behind a header such as <skein/vulkan.hpp>; null if it is not installed.
 */
SKEIN_API const void* skein_extension(const char* name);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
