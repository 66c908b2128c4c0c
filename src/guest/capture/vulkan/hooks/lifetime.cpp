// Instances and devices, from their creation to their destruction or the program's exit.
#include <array>
#include <cstdlib>
#include <memory>

#include "capture/common/sudden_exit.hpp"
#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"
#include "capture/vulkan/host_reset.hpp"
#include "capture/vulkan/instance.hpp"
#include "capture/vulkan/loader.hpp"
#include "capture/vulkan/structures.hpp"

namespace skein::vulkan {
namespace {

constexpr uint32_t first_label_room = 32;

// Without its state the layer cannot even forward a call, so here alone its failure is the
// program's: it undoes the creation and answers as a driver would.
constexpr VkResult no_state = VK_ERROR_OUT_OF_HOST_MEMORY;

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
  const auto find = take_link(*info).pfnNextGetInstanceProcAddr;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
  const uint32_t version =
      info->pApplicationInfo != nullptr ? info->pApplicationInfo->apiVersion : 0;

  VkResult result = no_state;
  const bool followed = guarded([&] {
    Extensions extensions(*info);
    if (version < VK_API_VERSION_1_1) {
      // For calibration and the device's UUID. The loader withholds them from a driver without.
      extensions.add(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
      extensions.add(VK_KHR_EXTERNAL_MEMORY_CAPABILITIES_EXTENSION_NAME);
    }
    const VkInstanceCreateInfo extended = extensions.enabled_in(*info);
    result = create(&extended, allocator, handle);
    if (result != VK_SUCCESS) return;
    auto instance = std::make_unique<Instance>(
        Instance{*handle,
                 find,
                 {*handle, find},
                 version,
                 extensions.contains(VK_EXT_DEBUG_UTILS_EXTENSION_NAME)});
    skein_source_reached(live::SourceId::vulkan, live::SourceStage::loaded);
    instances.insert(*handle, instance);
  });
  if (followed) return result;
  if (result == VK_SUCCESS) InstanceCalls(*handle, find).DestroyInstance(*handle, allocator);
  return no_state;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                            const VkAllocationCallbacks* allocator) {
  if (handle != VK_NULL_HANDLE) instances.remove(handle)->vk.DestroyInstance(handle, allocator);
}

// Many programs never destroy their device.
void collect_at_exit() {
  devices.for_each([](Device& device) { device.stop_collecting(); });
}

// The loader takes these from the instance, which may have them when the device does not.
void add_debug_utils(DeviceCalls& device, const InstanceCalls& instance) {
#define SKEIN_ADD_CALL(Name) \
  if (device.Name == nullptr) device.Name = instance.Name;
  SKEIN_DEBUG_UTILS_CALLS(SKEIN_ADD_CALL)
#undef SKEIN_ADD_CALL
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical_handle,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* handle) {
  const Instance& instance = instances.at(physical_handle);
  const VkLayerDeviceLink& link = take_link(*info);
  const auto find = link.pfnNextGetDeviceProcAddr;
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));

  VkResult result = no_state;
  const bool followed = guarded([&] {
    PhysicalDevice physical(instance, physical_handle, *info);
    Extensions extensions(*info);
    if (physical.calibration() != nullptr) extensions.add(physical.calibration()->name);
    const HostResetChain host_reset(info->pNext,
                                    physical.needs_host_reset() && physical.has_host_reset());
    if (!host_reset.is_enabled()) {
      physical.do_without_host_reset();
    } else if (physical.has_host_reset_extension()) {
      extensions.add(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
    }
    VkDeviceCreateInfo extended = extensions.enabled_in(*info);
    extended.pNext = host_reset.chain();
    result = create(physical_handle, &extended, allocator, handle);
    if (result != VK_SUCCESS) return;

    Driver driver{*handle, {*handle, find}, loader_data_callback(*info)};
    add_debug_utils(driver.vk, instance.vk);
    instance.vk.GetPhysicalDeviceMemoryProperties(physical_handle, &driver.memory);
    auto device = std::make_unique<Device>(driver, find, std::move(physical));
    if (instance.has_labels) device->stock.label_room = first_label_room;
    devices.insert(*handle, device);
    // For each device, so that it runs before the static destructors of this device's driver.
    std::atexit(collect_at_exit);
  });
  if (followed && result == VK_SUCCESS)
    guarded([] { capture::before_sudden_exit(collect_at_exit); });
  if (followed) return result;
  if (result == VK_SUCCESS) DeviceCalls(*handle, find).DestroyDevice(*handle, allocator);
  return no_state;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  const PFN_vkDestroyDevice destroy = devices.at(handle).driver.vk.DestroyDevice;
  devices.remove(handle).reset();
  destroy(handle, allocator);
}

}  // namespace

Hooks instance_hooks() {
  static const std::array hooks{
      Hook{"vkCreateInstance", erase_type(create_instance)},
      Hook{"vkDestroyInstance", erase_type(destroy_instance)},
      Hook{"vkCreateDevice", erase_type(create_device)},
  };
  return hooks;
}

Hooks device_hooks() {
  static const std::array hooks{hook<call::DestroyDevice>(destroy_device)};
  return hooks;
}

}  // namespace skein::vulkan
