/* How the macros of <skein/skein.h> expand. Names with "detail" in them are not API. */
#ifndef SKEIN_DETAIL_H
#define SKEIN_DETAIL_H

#include <skein/abi.h>

/* NOLINTBEGIN(modernize-*): this header is also C. */
#ifdef __cplusplus
#if __cplusplus < 201703L
#error "Skein needs C++17 or later; compile with -std=c++17"
#endif
#include <initializer_list>
#include <type_traits>
#define SKEIN_DETAIL_NULL nullptr
#else
#define SKEIN_DETAIL_NULL NULL
#endif

/* A C string as text; null reads as empty. <skein/skein.hpp> adds std::string_view. */
static inline skein_text skein_text_of(const char* string) {
  skein_text text = {"", 0};
  if (string != SKEIN_DETAIL_NULL) {
    text.data = string;
    text.size = __builtin_strlen(string);
  }
  return text;
}

static inline skein_text skein_detail_no_text(void) {
  skein_text text = {SKEIN_DETAIL_NULL, 0};
  return text;
}

static inline skein_arg skein_detail_arg(const char* key, uint32_t type) {
  skein_arg arg = {key, type, {{SKEIN_DETAIL_NULL, 0}}};
  return arg;
}

static inline skein_arg skein_detail_no_arg(void) {
  return skein_detail_arg(SKEIN_DETAIL_NULL, 0);
}

/* Passing an id through a call lets the caller ignore it without a warning. */
static inline skein_id skein_detail_result(skein_id id) {
  return id;
}

#ifdef __cplusplus
template <class Number>
inline skein_arg skein_detail_number(Number number) {
  skein_arg arg = skein_detail_arg("", SKEIN_TYPE_INT);
  if constexpr (std::is_floating_point_v<Number>) {
    arg.type = SKEIN_TYPE_DOUBLE;
    arg.value.d = static_cast<double>(number);
  } else if constexpr (std::is_unsigned_v<Number>) {
    arg.type = SKEIN_TYPE_UINT;
    arg.value.u = number;
  } else {
    static_assert(std::is_integral_v<Number> || std::is_enum_v<Number>, "a number is needed");
    arg.value.i = static_cast<int64_t>(number);
  }
  return arg;
}
#define SKEIN_DETAIL_NUMBER(value) skein_detail_number(+(value))
/* One full expression, so that temporary strings outlive the call that copies them. */
#define SKEIN_DETAIL_LIST(...) std::initializer_list<skein_arg>({__VA_ARGS__}).begin()
/* Without this, a site would silently keep the first run-time name that it was given. */
#define SKEIN_DETAIL_REQUIRE_CONSTANT(category, name)                               \
  [[maybe_unused]] constexpr const char* skein_a_category_is_a_constant = category; \
  [[maybe_unused]] constexpr const char* skein_use_a_DYNAMIC_macro_for_a_run_time_name = name;
#else
/* clang-format off */
#define SKEIN_DETAIL_NUMBER(value)                                                    \
  _Generic(+(value),                                                                  \
           float: skein_arg_double, double: skein_arg_double,                         \
           long double: skein_arg_double, unsigned long: skein_arg_uint,              \
           unsigned long long: skein_arg_uint, default: skein_arg_int)("", (value))
/* clang-format on */
#define SKEIN_DETAIL_LIST(...) ((const skein_arg[]){__VA_ARGS__})
#define SKEIN_DETAIL_REQUIRE_CONSTANT(category, name)
#endif

#define SKEIN_DETAIL_PASTE(a, b) a##b
#define SKEIN_DETAIL_UNIQUE(number) SKEIN_DETAIL_PASTE(skein_scope_, number)

#ifndef SKEIN_DISABLE

static inline bool skein_detail_recording(void) {
  return __builtin_expect(__atomic_load_n(&skein_session_open, __ATOMIC_RELAXED), 0) != 0;
}

/* With no arguments the list is a constant, and the optimiser removes this. */
static inline skein_id skein_detail_annotate(skein_id zone, const skein_arg* args) {
  if (zone != 0 && args->key != SKEIN_DETAIL_NULL) skein_zone_args(zone, args);
  return zone;
}

static inline void skein_detail_end_scope(const skein_id* zone) {
  if (*zone != 0) skein_zone_end(*zone);
}

/* Evaluates `call`, which may use skein_here, if a session is open. */
#define SKEIN_DETAIL_AT(category, name, call)                                         \
  skein_detail_result(__extension__({                                                 \
    SKEIN_DETAIL_REQUIRE_CONSTANT(category, name)                                     \
    static skein_site skein_here = {name, category, __func__, __FILE__, __LINE__, 0}; \
    skein_detail_recording() ? (call) : 0;                                            \
  }))
#define SKEIN_DETAIL_IF_ID(id, call)  \
  do {                                \
    const skein_id skein_that = (id); \
    if (skein_that != 0) call;        \
  } while (0)
#define SKEIN_DETAIL_CALL(call) call
#define SKEIN_DETAIL_SCOPE(begin)                                                              \
  __attribute__((cleanup(skein_detail_end_scope), unused)) const skein_id SKEIN_DETAIL_UNIQUE( \
      __COUNTER__) = begin

#define SKEIN_DETAIL_ZONE(category, name, ...)                                          \
  SKEIN_DETAIL_AT(category, name, __extension__({                                       \
                    const skein_id skein_begun = skein_zone_begin(&skein_here);         \
                    skein_detail_annotate(skein_begun, SKEIN_DETAIL_LIST(__VA_ARGS__)); \
                  }))
#define SKEIN_DETAIL_STATIC(function, name, ...) \
  SKEIN_DETAIL_AT(SKEIN_CATEGORY, name,          \
                  function(&skein_here, skein_detail_no_text(), SKEIN_DETAIL_LIST(__VA_ARGS__)))
#define SKEIN_DETAIL_DYNAMIC(function, name, ...) \
  SKEIN_DETAIL_AT(SKEIN_CATEGORY, "",             \
                  function(&skein_here, skein_text_of(name), SKEIN_DETAIL_LIST(__VA_ARGS__)))
#define SKEIN_DETAIL_COUNTER(name, text, value) \
  ((void)SKEIN_DETAIL_AT(SKEIN_CATEGORY, name,  \
                         (skein_counter(&skein_here, text, SKEIN_DETAIL_NUMBER(value)), 0U)))
#define SKEIN_DETAIL_ALLOC(name, text, address, bytes) \
  ((void)SKEIN_DETAIL_AT(SKEIN_CATEGORY, name,         \
                         (skein_alloc(&skein_here, text, (uintptr_t)(address), bytes), 0U)))
#define SKEIN_DETAIL_FREE(name, text, address) \
  ((void)SKEIN_DETAIL_AT(SKEIN_CATEGORY, name, \
                         (skein_free(&skein_here, text, (uintptr_t)(address)), 0U)))
#define SKEIN_DETAIL_END(function, id) SKEIN_DETAIL_IF_ID(id, function(skein_that))
#define SKEIN_DETAIL_ANNOTATE(id, ...) \
  SKEIN_DETAIL_IF_ID(id, skein_zone_args(skein_that, SKEIN_DETAIL_LIST(__VA_ARGS__)))
#define SKEIN_DETAIL_LINK(from, to) SKEIN_DETAIL_IF_ID(from, skein_link(skein_that, to))

#else

/* Operands still count as used and are still type-checked, but produce no code. */
#define SKEIN_DETAIL_UNUSED(operand) ((void)(false && ((void)(operand), true)))
#define SKEIN_DETAIL_NO_EVENT(name, ...) \
  skein_detail_result(                   \
      (SKEIN_DETAIL_UNUSED(name), SKEIN_DETAIL_UNUSED(SKEIN_DETAIL_LIST(__VA_ARGS__)), 0U))
#define SKEIN_DETAIL_CALL(call) SKEIN_DETAIL_UNUSED(call)
#define SKEIN_DETAIL_SCOPE(begin) SKEIN_DETAIL_UNUSED(begin)
#define SKEIN_DETAIL_ZONE(category, ...) SKEIN_DETAIL_NO_EVENT(__VA_ARGS__)
#define SKEIN_DETAIL_STATIC(function, ...) SKEIN_DETAIL_NO_EVENT(__VA_ARGS__)
#define SKEIN_DETAIL_DYNAMIC(function, ...) SKEIN_DETAIL_NO_EVENT(__VA_ARGS__)
#define SKEIN_DETAIL_COUNTER(name, text, value) \
  (SKEIN_DETAIL_UNUSED(name), SKEIN_DETAIL_UNUSED(text), SKEIN_DETAIL_UNUSED(value))
#define SKEIN_DETAIL_ALLOC(name, text, address, bytes) \
  (SKEIN_DETAIL_COUNTER(name, text, address), SKEIN_DETAIL_UNUSED(bytes))
#define SKEIN_DETAIL_FREE(name, text, address) SKEIN_DETAIL_COUNTER(name, text, address)
#define SKEIN_DETAIL_END(function, id) SKEIN_DETAIL_UNUSED(id)
#define SKEIN_DETAIL_ANNOTATE(...) SKEIN_DETAIL_UNUSED(SKEIN_DETAIL_NO_EVENT(__VA_ARGS__))
#define SKEIN_DETAIL_LINK(from, to) (SKEIN_DETAIL_UNUSED(from), SKEIN_DETAIL_UNUSED(to))

#endif
/* NOLINTEND(modernize-*) */

#endif
