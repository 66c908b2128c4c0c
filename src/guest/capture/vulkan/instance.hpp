// The layer's state for one VkInstance.
#pragma once

#include "capture/vulkan/calls.hpp"
#include "capture/vulkan/dispatch_map.hpp"

namespace skein::vulkan {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr find;
  InstanceCalls vk;
  uint32_t api_version;  // as the program asked for it
  bool has_labels;
};

inline constinit DispatchMap<Instance> instances;

}  // namespace skein::vulkan
