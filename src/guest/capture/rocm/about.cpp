#include "capture/rocm/sdk.hpp"
#include "capture/table/rocm_signs.hpp"
#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

// ROCm's runtimes abort when a tool is named and they cannot open rocprofiler-sdk, which PyTorch's
// wheels do not bring. So the tool is named only along with the place of that.
void load_rocm(const Loading& loading) {
  const std::string sdk = find_rocprofiler_sdk();
  if (sdk.empty() && !loading.is_required) return;
  if (!sdk.empty()) loading.variables.set_if_free("ROCPROFILER_REGISTER_LIBRARY", sdk);
  if (!loading.gpu_counters.empty())
    loading.variables.set(rocm::counters_variable, std::string(loading.gpu_counters));
  // The SDK drops the last entry of a list unless a colon follows it.
  const std::string tool = loading.library;
  const std::string others = inherited("ROCP_TOOL_LIBRARIES");
  loading.variables.set("ROCP_TOOL_LIBRARIES", others.empty() ? tool : tool + ":" + others + ":");
}

}  // namespace

SourceInfo about_rocm() {
  return {.id = live::SourceId::rocm,
          .name = "rocm",
          .title = "ROCm",
          .is_gpu = true,
          .tested_on = "a stand-in",
          .telltales = "libhsa-runtime64",
          .why_not_loaded =
              "rocprofiler-sdk of ROCm 6.2 or later was not found; set ROCM_PATH, or add --require "
              "rocm if the program brings its own",
          .load = load_rocm};
}

}  // namespace skein::sources
