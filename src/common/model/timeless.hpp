// Profiles that have sums by call stack and no times, such as pprof's. All their events start at
// zero, and nothing may show them on a timeline or ask when they happened.
#pragma once

#include <algorithm>

#include "model/catalog.hpp"

namespace skein {

// Of the process that holds them. Unlike a finding, it is known before the first event.
constexpr std::string_view timeless_property = "timeless";

inline bool is_timeless(const Catalog& catalog) {
  return catalog.processes.size() > 0 &&
         std::all_of(catalog.processes.begin(), catalog.processes.end(), [](const Process& each) {
           return each.properties.contains(timeless_property);
         });
}

}  // namespace skein
