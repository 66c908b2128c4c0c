#include <cstdlib>

#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

// An implicit layer sits above the explicit ones on every loader, so validation sees what it adds,
// and it is found whatever VK_LAYER_PATH says.
void load_vulkan(const Loading& loading) {
  const std::string data = installation() / "share/skein";
  loading.variables.prepend("XDG_DATA_DIRS", data, "/usr/local/share:/usr/share");
  // Newer loaders look nowhere else when this is set.
  if (constexpr const char* only = "VK_IMPLICIT_LAYER_PATH"; std::getenv(only) != nullptr) {
    loading.variables.prepend(only, data + "/vulkan/implicit_layer.d");
  }
  if (loading.submits_only) loading.variables.set(live::gpu_detail_variable, "submits");
}

}  // namespace

SourceInfo about_vulkan() {
  return {.id = live::SourceId::vulkan,
          .name = "vulkan",
          .title = "Vulkan",
          .is_gpu = true,
          .has_run_on_hardware = true,
          .tested_on = "an NVIDIA H200",
          .build_needs = "libvulkan-dev",
          .telltales = "libvulkan_ libvk_swiftshader",
          .why_not_loaded =
              "XDG_DATA_DIRS was reset, SKEIN_VULKAN_DISABLE is set or the driver is called "
              "without the loader; VK_LOADER_DEBUG=layer shows what the loader finds",
          .load = load_vulkan};
}

}  // namespace skein::sources
