#pragma once

#include <skein/skein.hpp>

#include "workload.hpp"

namespace skein::bench {

struct SkeinTracer {
  template <size_t site>
  static void zone(const auto& body) {
    SKEIN_ZONE(site_name<site>.data());
    body();
  }
};

}  // namespace skein::bench
