#include "capture/vulkan/host_reset.hpp"

#include <vulkan/vk_layer.h>

#include "capture/vulkan/structures.hpp"

namespace skein::vulkan {
namespace {

size_t size_of(VkStructureType type) {
  switch (type) {
    case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO:
      return sizeof(VkLayerDeviceCreateInfo);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
      return sizeof(VkPhysicalDeviceFeatures2);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
      return sizeof(VkPhysicalDeviceVulkan11Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
      return sizeof(VkPhysicalDeviceVulkan12Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES:
      return sizeof(VkPhysicalDeviceVulkan13Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES:
      return sizeof(VkPhysicalDeviceHostQueryResetFeatures);
    default:
      return 0;
  }
}

}  // namespace

HostResetChain::HostResetChain(const void* original, bool is_offered) : chain_(original) {
  // A chain may hold only one of the two.
  if (!is_offered ||
      enable_in<VkPhysicalDeviceVulkan12Features>(
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) ||
      enable_in<VkPhysicalDeviceHostQueryResetFeatures>(
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES)) {
    return;
  }
  own_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, const_cast<void*>(original),
          VK_TRUE};
  chain_ = &own_;
  is_enabled_ = true;
}

// Returns whether the chain has such a structure.
template <class Features>
bool HostResetChain::enable_in(VkStructureType type) {
  const auto* features = find_in_chain<Features>(chain_, type);
  if (features == nullptr) return false;
  is_enabled_ = features->hostQueryReset != VK_FALSE;
  if (is_enabled_) return true;
  if (auto* copy = static_cast<Features*>(copy_up_to(features))) {
    copy->hostQueryReset = VK_TRUE;
    chain_ = copies_.front().data();
    is_enabled_ = true;
  }
  return true;
}

void* HostResetChain::copy_up_to(const void* last) {
  VkBaseOutStructure* previous = nullptr;
  for (const auto* link = static_cast<const VkBaseInStructure*>(chain_);; link = link->pNext) {
    const size_t size = size_of(link->sType);
    if (size == 0) return nullptr;
    const auto* bytes = reinterpret_cast<const std::byte*>(link);
    auto* copy =
        reinterpret_cast<VkBaseOutStructure*>(copies_.emplace_back(bytes, bytes + size).data());
    if (previous != nullptr) previous->pNext = copy;
    if (link == last) return copy;
    previous = copy;
  }
}

}  // namespace skein::vulkan
