#include <nvtx3/nvToolsExt.h>

#include "capture/probe/probe.hpp"

namespace skein::probe {

void nvtx() {
  nvtxMarkA("probe");
}

}  // namespace skein::probe
