// What the loader passes to a layer in the pNext chain of vkCreateInstance and vkCreateDevice.
#pragma once

#include <vulkan/vk_layer.h>

#include <utility>

#include "capture/vulkan/structures.hpp"

namespace skein::vulkan {

// The structure belongs to the loader, which has each layer advance it in place.
template <class Info>
Info* find_loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
  const Info* info = find_in_chain<Info>(chain, type);
  while (info != nullptr && info->function != function) {
    info = find_in_chain<Info>(info->pNext, type);
  }
  return const_cast<Info*>(info);
}

// These return the link to the next layer, and leave the chain ready to be passed to it.

inline const VkLayerInstanceLink& take_link(const VkInstanceCreateInfo& info) {
  auto*& link = find_loader_info<VkLayerInstanceCreateInfo>(
                    info.pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO)
                    ->u.pLayerInfo;
  return *std::exchange(link, link->pNext);
}

inline const VkLayerDeviceLink& take_link(const VkDeviceCreateInfo& info) {
  auto*& link = find_loader_info<VkLayerDeviceCreateInfo>(
                    info.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO)
                    ->u.pLayerInfo;
  return *std::exchange(link, link->pNext);
}

inline PFN_vkSetDeviceLoaderData loader_data_callback(const VkDeviceCreateInfo& info) {
  return find_loader_info<VkLayerDeviceCreateInfo>(
             info.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK)
      ->u.pfnSetDeviceLoaderData;
}

}  // namespace skein::vulkan
