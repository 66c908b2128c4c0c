#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

void load_nvtx(const Loading& loading) {
  loading.variables.set_if_free("NVTX_INJECTION64_PATH", loading.library);
}

}  // namespace

SourceInfo about_nvtx() {
  return {.id = live::SourceId::nvtx,
          .name = "nvtx",
          .title = "NVTX",
          .is_gpu = false,
          .has_run_on_hardware = true,
          .tested_on = "an NVIDIA H200",
          .build_needs = "the headers of NVTX 3",
          .why_not_loaded = "NVTX_INJECTION64_PATH names another tool; unset that",
          .load = load_nvtx};
}

}  // namespace skein::sources
