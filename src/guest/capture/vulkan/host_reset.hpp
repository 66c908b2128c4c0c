// Turns on the feature hostQueryReset in a copy of a device's create info.
#pragma once

#include <vulkan/vulkan.h>

#include <cstddef>
#include <deque>
#include <vector>

namespace skein::vulkan {

// Changing one structure of a chain takes a copy of each before it, and so knowing their sizes.
class HostResetChain {
 public:
  // `is_offered`: the device has the feature, in its version of Vulkan or as an extension.
  HostResetChain(const void* original, bool is_offered);
  HostResetChain(const HostResetChain&) = delete;
  HostResetChain& operator=(const HostResetChain&) = delete;

  // If not, chain() is the original.
  [[nodiscard]] bool is_enabled() const { return is_enabled_; }
  [[nodiscard]] const void* chain() const { return chain_; }

 private:
  template <class Features>
  bool enable_in(VkStructureType type);
  // Null if a structure is unknown.
  void* copy_up_to(const void* last);

  const void* chain_;
  bool is_enabled_ = false;
  VkPhysicalDeviceHostQueryResetFeatures own_{};
  std::deque<std::vector<std::byte>> copies_;
};

}  // namespace skein::vulkan
