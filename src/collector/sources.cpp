#include "collector/sources.hpp"

#include <array>

#include "base/error.hpp"

namespace skein::collector {
namespace {

using enum live::SourceId;

// In the order of SourceId.
constexpr std::array<SourceInfo, 6> sources{{
    {vulkan, "vulkan", "Vulkan", true, false, "software drivers", "libvulkan-dev",
     "libvulkan_ libvk_swiftshader",
     "XDG_DATA_DIRS was reset, SKEIN_VULKAN_DISABLE is set or the driver is called without the "
     "loader; VK_LOADER_DEBUG=layer shows what the loader finds"},
    {opencl, "opencl", "OpenCL", true, false, "a software driver", "opencl-c-headers",
     "libpocl libnvidia-opencl libamdocl libigdrcl libRusticl libMesaOpenCL",
     "its libOpenCL.so has no layers, as CUDA's and ROCm's own copies may not; put that of "
     "ocl-icd 2.3 or later first in LD_LIBRARY_PATH"},
    {cuda, "cuda", "CUDA", true, false, "a stand-in",
     "the headers of CUDA 12 or later, with CUPTI's", "libcuda.so",
     "it never initialised CUDA, or CUDA_INJECTION64_PATH names another tool; unset that"},
    {rocm, "rocm", "ROCm", true, false, "a stand-in", "", "libhsa-runtime64",
     "rocprofiler-sdk of ROCm 7 or later was not found; set ROCM_PATH, or add --require rocm if "
     "the program brings its own"},
    {nvtx, "nvtx", "NVTX", false, false, "NVTX itself", "the headers of NVTX 3", "",
     "NVTX_INJECTION64_PATH names another tool; unset that"},
    {roctx, "roctx", "ROCTx", false, false, "a stand-in", "", "libroctx64 librocprofiler-sdk-roctx",
     "nothing showed beforehand that it would use ROCTx; add --require roctx"},
}};

}  // namespace

std::filesystem::path SourceInfo::library() const {
  return installation() / ("lib/skein/libskein-" + std::string(name) + ".so");
}

bool SourceInfo::is_built() const {
  std::error_code unknown;
  return std::filesystem::exists(library(), unknown);
}

std::span<const SourceInfo> all_sources() {
  return sources;
}

const SourceInfo& info_of(live::SourceId id) {
  return sources.at(static_cast<size_t>(id));
}

live::SourceId source_named(std::string_view name) {
  std::string names;
  for (const SourceInfo& source : sources) {
    if (source.name == name) return source.id;
    names += (names.empty() ? "" : ", ") + std::string(source.name);
  }
  throw Error(in_quotes(name) + " is not a source", "the sources are " + names);
}

}  // namespace skein::collector
