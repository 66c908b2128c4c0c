#include "capture/vulkan/image.hpp"

#include <algorithm>
#include <array>

namespace skein::vulkan {
namespace {

struct TexelBlock {
  uint32_t bytes = 0;
  uint32_t width = 1;
  uint32_t height = 1;
};

// Each row holds from its format up to that of the next.
struct FormatRow {
  VkFormat first;
  TexelBlock block;
};

constexpr auto formats = std::to_array<FormatRow>({
    {VK_FORMAT_UNDEFINED, {0}},
    {VK_FORMAT_R4G4_UNORM_PACK8, {1}},
    {VK_FORMAT_R4G4B4A4_UNORM_PACK16, {2}},
    {VK_FORMAT_R8_UNORM, {1}},
    {VK_FORMAT_R8G8_UNORM, {2}},
    {VK_FORMAT_R8G8B8_UNORM, {3}},
    {VK_FORMAT_R8G8B8A8_UNORM, {4}},
    {VK_FORMAT_R16_UNORM, {2}},
    {VK_FORMAT_R16G16_UNORM, {4}},
    {VK_FORMAT_R16G16B16_UNORM, {6}},
    {VK_FORMAT_R16G16B16A16_UNORM, {8}},
    {VK_FORMAT_R32_UINT, {4}},
    {VK_FORMAT_R32G32_UINT, {8}},
    {VK_FORMAT_R32G32B32_UINT, {12}},
    {VK_FORMAT_R32G32B32A32_UINT, {16}},
    {VK_FORMAT_R64_UINT, {8}},
    {VK_FORMAT_R64G64_UINT, {16}},
    {VK_FORMAT_R64G64B64_UINT, {24}},
    {VK_FORMAT_R64G64B64A64_UINT, {32}},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, {4}},
    // Of these, the depth alone.
    {VK_FORMAT_D16_UNORM, {2}},
    {VK_FORMAT_X8_D24_UNORM_PACK32, {4}},
    {VK_FORMAT_S8_UINT, {0}},
    {VK_FORMAT_D16_UNORM_S8_UINT, {2}},
    {VK_FORMAT_D24_UNORM_S8_UINT, {4}},
    // Compressed.
    {VK_FORMAT_BC1_RGB_UNORM_BLOCK, {8, 4, 4}},
    {VK_FORMAT_BC2_UNORM_BLOCK, {16, 4, 4}},
    {VK_FORMAT_BC4_UNORM_BLOCK, {8, 4, 4}},
    {VK_FORMAT_BC5_UNORM_BLOCK, {16, 4, 4}},
    {VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, {8, 4, 4}},
    {VK_FORMAT_ETC2_R8G8B8A8_UNORM_BLOCK, {16, 4, 4}},
    {VK_FORMAT_EAC_R11_UNORM_BLOCK, {8, 4, 4}},
    {VK_FORMAT_EAC_R11G11_UNORM_BLOCK, {16, 4, 4}},
    {VK_FORMAT_ASTC_5x4_UNORM_BLOCK, {16, 5, 4}},
    {VK_FORMAT_ASTC_5x5_UNORM_BLOCK, {16, 5, 5}},
    {VK_FORMAT_ASTC_6x5_UNORM_BLOCK, {16, 6, 5}},
    {VK_FORMAT_ASTC_6x6_UNORM_BLOCK, {16, 6, 6}},
    {VK_FORMAT_ASTC_8x5_UNORM_BLOCK, {16, 8, 5}},
    {VK_FORMAT_ASTC_8x6_UNORM_BLOCK, {16, 8, 6}},
    {VK_FORMAT_ASTC_8x8_UNORM_BLOCK, {16, 8, 8}},
    {VK_FORMAT_ASTC_10x5_UNORM_BLOCK, {16, 10, 5}},
    {VK_FORMAT_ASTC_10x6_UNORM_BLOCK, {16, 10, 6}},
    {VK_FORMAT_ASTC_10x8_UNORM_BLOCK, {16, 10, 8}},
    {VK_FORMAT_ASTC_10x10_UNORM_BLOCK, {16, 10, 10}},
    {VK_FORMAT_ASTC_12x10_UNORM_BLOCK, {16, 12, 10}},
    {VK_FORMAT_ASTC_12x12_UNORM_BLOCK, {16, 12, 12}},
});

TexelBlock block_of(VkFormat format, VkImageAspectFlags aspects) {
  if (format == VK_FORMAT_UNDEFINED || format > VK_FORMAT_ASTC_12x12_SRGB_BLOCK) return {};
  TexelBlock block = (std::ranges::upper_bound(formats, format, {}, &FormatRow::first) - 1)->block;
  if (aspects == VK_IMAGE_ASPECT_STENCIL_BIT) block.bytes = 0;
  if ((aspects & VK_IMAGE_ASPECT_STENCIL_BIT) != 0) ++block.bytes;
  return block;
}

uint64_t divide_up(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace

uint64_t Image::bytes_in(const VkImageSubresourceLayers& part, VkExtent3D size) const {
  const TexelBlock block = block_of(format, part.aspectMask);
  const uint32_t layer_count =
      part.layerCount == VK_REMAINING_ARRAY_LAYERS ? layers - part.baseArrayLayer : part.layerCount;
  // Between an array and a volume, a copy gives its slices both as layers and as depth.
  return divide_up(size.width, block.width) * divide_up(size.height, block.height) *
         std::max(size.depth, layer_count) * block.bytes;
}

uint64_t Image::bytes_in(const VkImageSubresourceRange& range) const {
  const uint32_t end =
      range.levelCount == VK_REMAINING_MIP_LEVELS ? levels : range.baseMipLevel + range.levelCount;
  uint64_t bytes = 0;
  for (uint32_t level = range.baseMipLevel; level < end; ++level) {
    const auto shrunk = [&](uint32_t size) { return std::max(size >> level, 1U); };
    bytes += bytes_in({range.aspectMask, level, range.baseArrayLayer, range.layerCount},
                      {shrunk(extent.width), shrunk(extent.height), shrunk(extent.depth)});
  }
  return bytes;
}

}  // namespace skein::vulkan
