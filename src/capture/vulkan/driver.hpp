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
  PFN_vkSetDeviceLoaderData set_loader_data;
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
using OwnedFence = Owned<VkFence, call::CreateFence, call::DestroyFence>;
using OwnedMemory = Owned<VkDeviceMemory, call::AllocateMemory, call::FreeMemory>;
using OwnedQueryPool = Owned<VkQueryPool, call::CreateQueryPool, call::DestroyQueryPool>;

}  // namespace skein::vulkan
