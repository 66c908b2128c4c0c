#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

// The last in the list is nearest to the program.
void load_opencl(const Loading& loading) {
  loading.variables.append("OPENCL_LAYERS", loading.library);
}

}  // namespace

SourceInfo about_opencl() {
  return {.id = live::SourceId::opencl,
          .name = "opencl",
          .title = "OpenCL",
          .is_gpu = true,
          .has_run_on_hardware = true,
          .tested_on = "an NVIDIA H200",
          .build_needs = "opencl-c-headers",
          .telltales = "libpocl libnvidia-opencl libamdocl libigdrcl libRusticl libMesaOpenCL",
          .why_not_loaded =
              "its libOpenCL.so has no layers, as CUDA's and ROCm's own copies may not; put that "
              "of ocl-icd 2.3 or later first in LD_LIBRARY_PATH",
          .load = load_opencl};
}

}  // namespace skein::sources
