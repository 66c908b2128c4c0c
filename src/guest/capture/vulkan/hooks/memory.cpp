// Device memory as allocations, in a pool for each heap. A handle stands in for the address.
#include <array>

#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"

#undef SKEIN_CATEGORY
#define SKEIN_CATEGORY "vulkan"

namespace skein::vulkan {
namespace {

std::string pool_of(const Device& device, uint32_t type) {
  return std::string(device.physical.source().name) + ", heap " +
         std::to_string(device.driver.memory.memoryTypes[type].heapIndex);
}

VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice handle, const VkMemoryAllocateInfo* info,
                                        const VkAllocationCallbacks* allocator,
                                        VkDeviceMemory* memory) {
  const ScopedZone zone(SKEIN_ZONE_BEGIN("vkAllocateMemory", arg("bytes", info->allocationSize),
                                         arg("memory_type", info->memoryTypeIndex)));
  Device& device = devices.at(handle);
  const VkResult result = device.driver.vk.AllocateMemory(handle, info, allocator, memory);
  if (result != VK_SUCCESS) return note_result(zone, result);
  guarded([&] {
    device.memory_types.set(*memory, info->memoryTypeIndex);
    SKEIN_ALLOC_DYNAMIC(pool_of(device, info->memoryTypeIndex), *memory, info->allocationSize);
  });
  return result;
}

VKAPI_ATTR void VKAPI_CALL release(VkDevice handle, VkDeviceMemory memory,
                                   const VkAllocationCallbacks* allocator) {
  Device& device = devices.at(handle);
  if (const uint32_t* type = device.memory_types.find(memory)) {
    guarded([&] { SKEIN_FREE_DYNAMIC(pool_of(device, *type), memory); });
    device.memory_types.erase(memory);
  }
  device.driver.vk.FreeMemory(handle, memory, allocator);
}

}  // namespace

Hooks memory_hooks() {
  static const std::array hooks{hook<call::AllocateMemory>(allocate),
                                hook<call::FreeMemory>(release)};
  return hooks;
}

}  // namespace skein::vulkan
