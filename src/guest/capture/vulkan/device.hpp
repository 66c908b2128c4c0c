// The layer's state for one VkDevice.
#pragma once

#include <sys/types.h>

#include <map>
#include <mutex>

#include "capture/vulkan/calibrated_clock.hpp"
#include "capture/vulkan/command_buffers.hpp"
#include "capture/vulkan/dispatch_map.hpp"
#include "capture/vulkan/image.hpp"
#include "capture/vulkan/names.hpp"
#include "capture/vulkan/physical_device.hpp"
#include "capture/vulkan/queue.hpp"

namespace skein::vulkan {

// Members use those above them, and are destroyed before the VkDevice is.
class Device {
 public:
  Device(const Driver& next, PFN_vkGetDeviceProcAddr next_find, PhysicalDevice described);

  // The program may ask for a queue any number of times.
  void add_queue(VkQueue handle, uint32_t family, uint32_t index);
  // Null for a queue that the layer failed to follow.
  Queue* find_queue(VkQueue handle);
  // Reports what has finished and ends the layer's threads. The device can still be used.
  void stop_collecting();

  const Driver driver;
  const PFN_vkGetDeviceProcAddr find;
  const PhysicalDevice physical;
  Names names;
  HandleMap<VkImage, Image> images;
  HandleMap<VkBuffer, VkDeviceSize> buffer_sizes;
  HandleMap<VkDeviceMemory, uint32_t> memory_types;
  HandleMap<VkRenderPass, bool> multiview_passes;
  Stock stock{driver};
  CommandBuffers command_buffers{stock};
  CalibratedClock clock;

 private:
  pid_t creator_;
  std::mutex mutex_;
  std::map<VkQueue, Queue> queues_;
};

inline constinit DispatchMap<Device> devices;

}  // namespace skein::vulkan
