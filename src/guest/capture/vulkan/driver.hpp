// A device as the layer itself uses it, and the objects that it creates there.
#pragma once

#include <vulkan/vk_layer.h>
#include <vulkan/vulkan.h>

#include <stdexcept>

#include "capture/vulkan/calls.hpp"

namespace skein::vulkan {

// Calls made through this go to the next layer down, and are not recorded.
struct Driver {
  VkDevice device;
  DeviceCalls vk;
  PFN_vkSetDeviceLoaderData set_loader_data;  // null above the loader
  VkPhysicalDeviceMemoryProperties memory;
};

// For the layer's own calls, under guarded().
inline void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("a Vulkan call failed");
}

template <class Handle, class Create, class Destroy>
class Owned {
 public:
  Owned(const Driver& driver, const auto& info) : driver_(driver) {
    check((driver.vk.*Create::next)(driver.device, &info, nullptr, &handle_));
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { (driver_.vk.*Destroy::next)(driver_.device, handle_, nullptr); }

  [[nodiscard]] const Handle& get() const { return handle_; }

 private:
  const Driver& driver_;
  Handle handle_ = VK_NULL_HANDLE;
};

using OwnedBuffer = Owned<VkBuffer, call::CreateBuffer, call::DestroyBuffer>;
using OwnedCommandPool = Owned<VkCommandPool, call::CreateCommandPool, call::DestroyCommandPool>;
using OwnedEvent = Owned<VkEvent, call::CreateEvent, call::DestroyEvent>;
using OwnedFence = Owned<VkFence, call::CreateFence, call::DestroyFence>;
using OwnedMemory = Owned<VkDeviceMemory, call::AllocateMemory, call::FreeMemory>;
using OwnedQueryPool = Owned<VkQueryPool, call::CreateQueryPool, call::DestroyQueryPool>;

inline VkCommandPoolCreateInfo resettable_pool(uint32_t family) {
  return {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
          .queueFamilyIndex = family};
}

// It is freed with the pool.
inline VkCommandBuffer allocate_commands(const Driver& driver, VkCommandPool pool) {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool,
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(driver.vk.AllocateCommandBuffers(driver.device, &info, &commands));
  // The loader never sees one that a layer allocates, and the layers below need its pointer.
  if (driver.set_loader_data != nullptr) check(driver.set_loader_data(driver.device, commands));
  return commands;
}

inline void begin_commands(const Driver& driver, VkCommandBuffer commands) {
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(driver.vk.BeginCommandBuffer(commands, &info));
}

}  // namespace skein::vulkan
