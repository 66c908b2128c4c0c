// The layer's one export, and the look-ups through which the loader finds its hooks.
#include <vulkan/vk_layer.h>

#include <string_view>

#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"
#include "capture/vulkan/instance.hpp"

namespace skein::vulkan {
namespace {

constexpr uint32_t loader_interface_version = 2;

PFN_vkVoidFunction find_in(Hooks hooks, std::string_view name) {
  for (const Hook& each : hooks) {
    if (name == each.name) return each.function;
  }
  return nullptr;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice device, const char* name);

// A hook stands in only for a function that exists: programs test for null to detect extensions.
PFN_vkVoidFunction hooked(std::string_view name, PFN_vkVoidFunction next) {
  if (next == nullptr) return nullptr;
  if (name == "vkGetDeviceProcAddr") return erase_type(get_device_function);
  for (const Hooks hooks :
       {device_hooks(), queue_hooks(), zone_hooks(), object_hooks(), command_buffer_hooks(),
        label_hooks(), memory_hooks(), work_hooks(), transfer_hooks(), plain_work_hooks()}) {
    if (const PFN_vkVoidFunction function = find_in(hooks, name)) return function;
  }
  return next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice device, const char* name) {
  return hooked(name, devices.at(device).find(device, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance instance,
                                                               const char* name) {
  if (std::string_view(name) == "vkGetInstanceProcAddr") return erase_type(get_instance_function);
  if (const PFN_vkVoidFunction function = find_in(instance_hooks(), name)) return function;
  if (instance == VK_NULL_HANDLE) return nullptr;
  return hooked(name, instances.at(instance).find(instance, name));
}

}  // namespace
}  // namespace skein::vulkan

// NOLINTBEGIN(readability-identifier-naming): the loader's names
extern "C" SKEIN_API VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  using namespace skein::vulkan;
  VkNegotiateLayerInterface& interface = *pVersionStruct;
  if (interface.loaderLayerInterfaceVersion < loader_interface_version) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  interface.loaderLayerInterfaceVersion = loader_interface_version;
  interface.pfnGetInstanceProcAddr = get_instance_function;
  interface.pfnGetDeviceProcAddr = get_device_function;
  interface.pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
