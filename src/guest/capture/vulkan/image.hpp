// How many bytes parts of an image hold, tightly packed.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>

namespace skein::vulkan {

// Sizes are 0 for formats newer than Vulkan 1.0, and for Image(), which stands for an unknown one.
struct Image {
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkExtent3D extent{};
  uint32_t levels = 0;
  uint32_t layers = 0;

  [[nodiscard]] uint64_t bytes_in(const VkImageSubresourceLayers& part, VkExtent3D size) const;
  [[nodiscard]] uint64_t bytes_in(const VkImageSubresourceRange& range) const;
};

}  // namespace skein::vulkan
