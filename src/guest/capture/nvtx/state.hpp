// What NVTX's core and its extensions share.
#pragma once

#include "capture/common/guard.hpp"
#include "capture/markers/ranges.hpp"
#include "capture/nvtx/names.hpp"
#include "capture/nvtx/nccl.hpp"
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

// `args` are those of a payload at the range's end, or null.
inline int pop_range(const Domain& domain, const skein_arg* args) {
  if (domain.category == nccl::category) capture::guarded([&] { nccl::end(args); });
  return markers::pop(domain.site, args);
}

}  // namespace skein::nvtx
