#include "capture/vulkan/image.hpp"

#include <gtest/gtest.h>

namespace skein::vulkan {
namespace {

uint64_t bytes_of(VkFormat format, VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT) {
  return Image{format}.bytes_in({aspects, 0, 0, 1}, {10, 10, 1});
}

TEST(Image, RoundsCompressedFormatsUpToWholeBlocks) {
  EXPECT_EQ(bytes_of(VK_FORMAT_BC1_RGBA_SRGB_BLOCK), 3 * 3 * 8);
  EXPECT_EQ(bytes_of(VK_FORMAT_ASTC_4x4_SRGB_BLOCK), 3 * 3 * 16);
  EXPECT_EQ(bytes_of(VK_FORMAT_ASTC_10x8_UNORM_BLOCK), 1 * 2 * 16);
}

TEST(Image, CountsDepthAndStencilApart) {
  constexpr VkImageAspectFlags depth = VK_IMAGE_ASPECT_DEPTH_BIT;
  constexpr VkImageAspectFlags stencil = VK_IMAGE_ASPECT_STENCIL_BIT;
  EXPECT_EQ(bytes_of(VK_FORMAT_D32_SFLOAT_S8_UINT, depth), 400);
  EXPECT_EQ(bytes_of(VK_FORMAT_D32_SFLOAT_S8_UINT, stencil), 100);
  EXPECT_EQ(bytes_of(VK_FORMAT_D16_UNORM_S8_UINT, depth | stencil), 300);
  EXPECT_EQ(bytes_of(VK_FORMAT_S8_UINT, stencil), 100);
}

TEST(Image, GivesNoSizeWhereItDoesNotKnowOne) {
  EXPECT_EQ(bytes_of(VK_FORMAT_UNDEFINED, VK_IMAGE_ASPECT_STENCIL_BIT), 0);
  EXPECT_EQ(bytes_of(VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, VK_IMAGE_ASPECT_PLANE_1_BIT), 0);
}

TEST(Image, AddsUpTheRemainingLevelsAndLayers) {
  const Image image{VK_FORMAT_R16G16_SFLOAT, {8, 2, 1}, 4, 6};
  EXPECT_EQ(image.bytes_in({VK_IMAGE_ASPECT_COLOR_BIT, 1, VK_REMAINING_MIP_LEVELS, 2,
                            VK_REMAINING_ARRAY_LAYERS}),
            (4 + 2 + 1) * 4 * 4);
}

}  // namespace
}  // namespace skein::vulkan
