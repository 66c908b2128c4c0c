/* What the headers under Tracy's names share. Nothing here is for programs to use. */
#ifndef SKEIN_TRACY_H
#define SKEIN_TRACY_H

/* Programs build macros of their own from these. */
/* NOLINTBEGIN(readability-identifier-naming): Tracy's names */
#ifndef TracyFunction
#define TracyFunction __func__
#endif
#ifndef TracyFile
#define TracyFile __FILE__
#endif
#ifndef TracyLine
#define TracyLine __LINE__
#endif
#define TracyConcatIndirect(a, b) a##b
#define TracyConcat(a, b) TracyConcatIndirect(a, b)
#ifndef TRACY_CALLSTACK
#define TRACY_CALLSTACK 0
#endif
/* NOLINTEND(readability-identifier-naming) */

#if defined(TRACY_ENABLE) && defined(TRACY_FIBERS)
#define SKEIN_TRACY_FIBER(...) __VA_ARGS__
#else
#define SKEIN_TRACY_FIBER(...)
#endif

#ifndef TRACY_ENABLE

/* As with Tracy, the macros vanish and no library is needed. */
#define SKEIN_TRACY(...)
#define SKEIN_TRACY_OR(value, otherwise) otherwise

#else

#include <skein/skein.h>

/* NOLINTBEGIN(modernize-*,misc-definitions-in-headers): this header is also C. */
#include <stdarg.h>
#include <stdio.h>

#define SKEIN_TRACY(...) __VA_ARGS__
#define SKEIN_TRACY_OR(value, otherwise) (value)

/* The address of a site that is this place's own. */
#define SKEIN_TRACY_SITE(name)                                                  \
  __extension__({                                                               \
    static skein_site skein_here = {name, "", __func__, __FILE__, __LINE__, 0}; \
    &skein_here;                                                                \
  })

#ifdef __cplusplus
extern "C" {
#endif

enum { SKEIN_TRACY_OPEN_FRAMES = 64 };

/* Weak, so that a program's files and libraries all have the same one. */
struct skein_tracy_state {
  int is_started;
  const char* frame_names[SKEIN_TRACY_OPEN_FRAMES]; /* told apart by address, as in Tracy */
  skein_id frame_zones[SKEIN_TRACY_OPEN_FRAMES];
};
__attribute__((weak)) SKEIN_API struct skein_tracy_state skein_tracy_shared;

static inline void skein_tracy_set_started(int is_started) {
  __atomic_store_n(&skein_tracy_shared.is_started, is_started, __ATOMIC_RELAXED);
}

static inline bool skein_tracy_is_started(void) {
#ifdef TRACY_MANUAL_LIFETIME
  return __atomic_load_n(&skein_tracy_shared.is_started, __ATOMIC_RELAXED) != 0;
#else
  return true;
#endif
}

static inline bool skein_tracy_is_on(void) {
  return skein_detail_recording() && skein_tracy_is_started(); /* NOLINT(*-bool-conversion): C */
}

static inline skein_id skein_tracy_begin(skein_site* site, bool is_active) {
  return is_active && skein_tracy_is_on() ? skein_zone_begin(site) : 0;
}

static inline void skein_tracy_name(skein_id zone, const char* text, size_t size) {
  const skein_text name = {text, size};
  if (zone != 0) skein_zone_rename(zone, name);
}

static inline void skein_tracy_text(skein_id zone, const char* text, size_t size) {
  skein_arg arg = skein_detail_arg("text", SKEIN_TYPE_TEXT);
  arg.value.text.data = text;
  arg.value.text.size = size;
  SKEIN_ZONE_ARGS(zone, arg);
}

static inline void skein_tracy_value(skein_id zone, uint64_t value) {
  SKEIN_ZONE_ARGS(zone, skein_arg_uint("value", value));
}

__attribute__((format(printf, 3, 4))) static inline void skein_tracy_format(
    skein_id zone, void (*give)(skein_id, const char*, size_t), const char* format, ...) {
  char text[1024];
  va_list values;
  if (zone == 0) return;
  va_start(values, format);
  if (vsnprintf(text, sizeof text, format, values) < 0) text[0] = '\0';
  va_end(values);
  give(zone, text, __builtin_strlen(text));
}

static inline void skein_tracy_enter_fiber(const char* name) {
  if (skein_tracy_is_on()) {
    skein_fiber_enter(name);
  } else {
    skein_fiber_leave();
  }
}

static inline void skein_tracy_message(const char* text, size_t size) {
  static skein_site site = {"", "", "", "", 0, 0};
  const skein_text message = {text, size};
  if (skein_tracy_is_on()) skein_message(&site, message, SKEIN_DETAIL_NULL);
}

static inline void skein_tracy_literal_message(const char* text) {
  if (skein_tracy_is_on()) skein_tracy_message(text, __builtin_strlen(text));
}

static inline void skein_tracy_plot(const char* name, skein_arg number) {
  static skein_site site = {"", "", "", "", 0, 0};
  if (skein_tracy_is_on()) skein_counter(&site, skein_text_of(name), number);
}

static inline void skein_tracy_alloc(const char* pool, const void* address, size_t bytes) {
  static skein_site site = {"", "", "", "", 0, 0};
  if (skein_tracy_is_on()) skein_alloc(&site, skein_text_of(pool), (uintptr_t)address, bytes);
}

static inline void skein_tracy_free(const char* pool, const void* address) {
  static skein_site site = {"", "", "", "", 0, 0};
  if (address != SKEIN_DETAIL_NULL && skein_tracy_is_on()) {
    skein_free(&site, skein_text_of(pool), (uintptr_t)address);
  }
}

static inline void skein_tracy_frame(const char* name) {
  static skein_site site = {"", "", "", "", 0, 0};
  if (skein_tracy_is_on()) skein_frame(&site, skein_text_of(name), SKEIN_DETAIL_NULL);
}

/* Ends the frame that is open under this name, and may begin the next. */
static inline void skein_tracy_turn_frame(const char* name, bool begins) {
  static skein_site site = {"", "frame", "", "", 0, 0};
  for (int i = 0; i < SKEIN_TRACY_OPEN_FRAMES; ++i) {
    const char* owner = SKEIN_DETAIL_NULL;
    if (__atomic_compare_exchange_n(&skein_tracy_shared.frame_names[i], &owner, name, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
        owner == name) {
      skein_id* zone = &skein_tracy_shared.frame_zones[i];
      SKEIN_ASYNC_END(__atomic_exchange_n(zone, 0, __ATOMIC_RELAXED));
      if (!begins || !skein_tracy_is_on()) return;
      __atomic_store_n(zone, skein_async_begin(&site, skein_text_of(name), SKEIN_DETAIL_NULL),
                       __ATOMIC_RELAXED);
      return;
    }
  }
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,misc-definitions-in-headers) */

#endif
#endif
