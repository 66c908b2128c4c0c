// Someone else's layer, which puts a zone of <skein/vulkan.hpp> around each submit. It handles one
// device with one queue.
#include <skein/vulkan.hpp>

#include <optional>

#include "capture/vulkan/loader.hpp"

namespace {

using namespace skein::vulkan;

VkInstance own_instance{};
PFN_vkGetInstanceProcAddr find_of_instance = nullptr;
PFN_vkGetDeviceProcAddr find_of_device = nullptr;
PFN_vkQueueSubmit next_submit = nullptr;
std::optional<skein::vk::Context> context;
std::optional<skein::vk::Queue> zones;

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  find_of_instance = take_link(*info).pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      find_of_instance(nullptr, "vkCreateInstance"))(info, allocator, instance);
  own_instance = *instance;
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  find_of_device = take_link(*info).pfnNextGetDeviceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(
      find_of_instance(own_instance, "vkCreateDevice"))(physical, info, allocator, device);
  if (result != VK_SUCCESS) return result;
  next_submit = reinterpret_cast<PFN_vkQueueSubmit>(find_of_device(*device, "vkQueueSubmit"));
  context.emplace(own_instance, physical, *device, find_of_instance, find_of_device,
                  loader_data_callback(*info));
  return result;
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  if (!zones) zones.emplace(*context, queue, 0);
  const skein::vk::Zone zone = zones->begin("submit in a layer");
  const VkResult result = next_submit(queue, count, batches, fence);
  zones->end(zone);
  return result;
}

void destroy_device(VkDevice device, const VkAllocationCallbacks* allocator) {
  zones.reset();
  context.reset();
  reinterpret_cast<PFN_vkDestroyDevice>(find_of_device(device, "vkDestroyDevice"))(device,
                                                                                   allocator);
}

PFN_vkVoidFunction get_device_function(VkDevice device, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkQueueSubmit") return reinterpret_cast<PFN_vkVoidFunction>(submit);
  if (wanted == "vkDestroyDevice") return reinterpret_cast<PFN_vkVoidFunction>(destroy_device);
  if (wanted == "vkGetDeviceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(get_device_function);
  return find_of_device(device, name);
}

PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
  if (wanted == "vkCreateDevice") return reinterpret_cast<PFN_vkVoidFunction>(create_device);
  if (wanted == "vkGetInstanceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(get_instance_function);
  }
  return find_of_instance(instance, name);
}

}  // namespace

// The manifest gives the loader this name.
extern "C" [[gnu::visibility("default")]] VkResult negotiate(VkNegotiateLayerInterface* interface) {
  interface->pfnGetInstanceProcAddr = get_instance_function;
  interface->pfnGetDeviceProcAddr = get_device_function;
  return VK_SUCCESS;
}
