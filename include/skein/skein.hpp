// Skein's instrumentation API for C++: the macros of <skein/skein.h>, which here also take
// std::string and std::string_view, with typed arguments and a zone that is an object.
#ifndef SKEIN_SKEIN_HPP
#define SKEIN_SKEIN_HPP

#include <skein/skein.h>

#include <string_view>
#include <type_traits>

inline skein_text skein_text_of(std::string_view string) {
  return {string.empty() ? "" : string.data(), string.size()};
}

namespace skein {

// An argument of an event, from a bool, a number, an enumerator or a string. It only refers to a
// string, so create it inside the macro call that records it.
template <class T>
skein_arg arg(const char* key, const T& value) {
  skein_arg result = skein_detail_arg(key, SKEIN_TYPE_TEXT);
  if constexpr (std::is_same_v<T, bool>) {
    result.type = SKEIN_TYPE_BOOL;
    result.value.u = value ? 1 : 0;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    result = skein_detail_number(value);
    result.key = key;
  } else {
    result.value.text = skein_text_of(value);
  }
  return result;
}

// Ends a zone with its scope, for code that needs the zone's id:
//
//   skein::ScopedZone zone(SKEIN_ZONE_BEGIN("load"));
//   SKEIN_ZONE_ARGS(zone.id(), skein::arg("bytes", size));
class ScopedZone {
 public:
  explicit ScopedZone(skein_id id) : id_(id) {}
  ScopedZone(const ScopedZone&) = delete;
  ScopedZone& operator=(const ScopedZone&) = delete;
  ~ScopedZone() { SKEIN_ZONE_END(id_); }

  [[nodiscard]] skein_id id() const { return id_; }

 private:
  skein_id id_;
};

}  // namespace skein

#endif
