// Says that a call of an API has failed.
#pragma once

#include <skein/skein.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace skein::capture {

// skein_error_names() in CMake lists these, from an API's header.
struct ErrorName {
  int code;
  const char* name;
};

inline const char* name_of_error(std::span<const ErrorName> names, int code) {
  const auto known = std::ranges::find(names, code, &ErrorName::code);
  return known != names.end() ? known->name : "an error that is newer than this build";
}

// The zone is the call's, and is still open.
inline void note_error(skein_id zone, const char* name) {
  const std::array<skein_arg, 2> arguments = {arg("error", name)};
  if (zone != 0) skein_zone_args(zone, arguments.data());
}

}  // namespace skein::capture
