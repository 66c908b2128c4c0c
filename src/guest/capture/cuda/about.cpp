#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

void load_cuda(const Loading& loading) {
  loading.variables.set_if_free("CUDA_INJECTION64_PATH", loading.library);
}

}  // namespace

SourceInfo about_cuda() {
  return {.id = live::SourceId::cuda,
          .name = "cuda",
          .title = "CUDA",
          .is_gpu = true,
          .has_run_on_hardware = true,
          .tested_on = "an NVIDIA H200",
          .build_needs = "the headers of CUDA 12 or later, with CUPTI's",
          .telltales = "libcuda.so",
          .why_not_loaded =
              "it never initialised CUDA, or CUDA_INJECTION64_PATH names another tool; unset that",
          .load = load_cuda};
}

}  // namespace skein::sources
