// What NVTX's core and its extensions share.
#pragma once

#include "capture/common/guard.hpp"
#include "capture/nvtx/names.hpp"
#include "capture/nvtx/payloads.hpp"

namespace skein::nvtx {

inline Names& names() {
  return capture::lasting<Names>();
}

inline Schemas& schemas() {
  return capture::lasting<Schemas>();
}

inline Domain& domain_of(void* handle) {
  return handle != nullptr ? *static_cast<Domain*>(handle) : names().default_domain();
}

}  // namespace skein::nvtx
