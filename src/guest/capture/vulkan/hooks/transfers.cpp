// Commands that copy or fill. An operation's size is the number of bytes that it writes.
#include <array>
#include <cstdlib>

#include "capture/vulkan/hooks/timed.hpp"

namespace skein::vulkan {
namespace {

using Kind = live::GpuOpKind;

template <class Region>
Operation transfer(Kind kind, const char* name, uint32_t count, const Region* regions,
                   auto&& bytes_in) {
  Operation operation{
      .name = name, .size = {count}, .shape = Operation::Shape::regions, .kind = kind};
  for (const Region& region : std::span(regions, count)) operation.bytes += bytes_in(region);
  return operation;
}

// Each takes the arguments of the original command. The regions of its "2" variant have the same
// members, so that variant only unpacks its structure.

constexpr auto copy_buffer = [](Context, VkBuffer, VkBuffer, uint32_t count, const auto* regions) {
  return transfer(Kind::copy, "copy buffer", count, regions,
                  [](const auto& region) { return region.size; });
};
constexpr auto copy_buffer2 = [](Context context, const VkCopyBufferInfo2* info) {
  return copy_buffer(context, info->srcBuffer, info->dstBuffer, info->regionCount, info->pRegions);
};

Operation copy_with_buffer(const char* name, const Image& image, uint32_t count,
                           const auto* regions) {
  return transfer(Kind::copy, name, count, regions, [&](const auto& region) {
    return image.bytes_in(region.imageSubresource, region.imageExtent);
  });
}

constexpr auto upload = [](Context context, VkBuffer, VkImage to, VkImageLayout, auto... regions) {
  return copy_with_buffer("copy buffer to image", context.device.images.get(to), regions...);
};
constexpr auto upload2 = [](Context context, const VkCopyBufferToImageInfo2* info) {
  return upload(context, info->srcBuffer, info->dstImage, info->dstImageLayout, info->regionCount,
                info->pRegions);
};

constexpr auto download = [](Context context, VkImage from, VkImageLayout, VkBuffer,
                             auto... regions) {
  return copy_with_buffer("copy image to buffer", context.device.images.get(from), regions...);
};
constexpr auto download2 = [](Context context, const VkCopyImageToBufferInfo2* info) {
  return download(context, info->srcImage, info->srcImageLayout, info->dstBuffer, info->regionCount,
                  info->pRegions);
};

// The extent is in the source's texels. A swapchain's images are unknown, but both sides are equal
// in size, so the other will do.
Operation copy_between_images(const char* name, Context context, VkImage from, VkImage to,
                              uint32_t count, const auto* regions) {
  Image image = context.device.images.get(from);
  if (image.format == VK_FORMAT_UNDEFINED) image = context.device.images.get(to);
  return transfer(Kind::copy, name, count, regions, [&](const auto& region) {
    return image.bytes_in(region.srcSubresource, region.extent);
  });
}

constexpr auto copy_image = [](Context context, VkImage from, VkImageLayout, VkImage to,
                               VkImageLayout, auto... regions) {
  return copy_between_images("copy image", context, from, to, regions...);
};

constexpr auto resolve = [](Context context, VkImage from, VkImageLayout, VkImage to, VkImageLayout,
                            auto... regions) {
  return copy_between_images("resolve image", context, from, to, regions...);
};

constexpr auto blit = [](Context context, VkImage, VkImageLayout, VkImage to, VkImageLayout,
                         uint32_t count, const auto* regions, auto...) {
  const Image image = context.device.images.get(to);
  return transfer(Kind::copy, "blit image", count, regions, [&](const auto& region) {
    const auto& [a, b] = region.dstOffsets;  // in either order, to mirror the image
    const auto span = [](int32_t signed_size) {
      return static_cast<uint32_t>(std::abs(signed_size));
    };
    return image.bytes_in(region.dstSubresource,
                          {span(b.x - a.x), span(b.y - a.y), span(b.z - a.z)});
  });
};

template <auto& original>
constexpr auto between_images2 = [](Context context, const auto* info) {
  return original(context, info->srcImage, info->srcImageLayout, info->dstImage,
                  info->dstImageLayout, info->regionCount, info->pRegions);
};

constexpr auto update_buffer = [](Context, VkBuffer, VkDeviceSize, VkDeviceSize size, const void*) {
  return Operation{.name = "update buffer", .bytes = size, .kind = Kind::copy};
};

constexpr auto copy_structure = [](auto...) {
  return Operation{.name = "copy acceleration structure", .kind = Kind::copy};
};

constexpr auto fill_buffer = [](Context context, VkBuffer buffer, VkDeviceSize offset,
                                VkDeviceSize size, uint32_t) {
  if (size == VK_WHOLE_SIZE) {
    const VkDeviceSize whole = context.device.buffer_sizes.get(buffer);
    size = whole > offset ? (whole - offset) / 4 * 4 : 0;
  }
  return Operation{.name = "fill buffer", .bytes = size, .kind = Kind::fill};
};

constexpr auto clear_image = [](Context context, VkImage handle, VkImageLayout, const void*,
                                uint32_t count, const VkImageSubresourceRange* ranges) {
  const Image image = context.device.images.get(handle);
  return transfer(Kind::fill, "clear image", count, ranges,
                  [&](const auto& range) { return image.bytes_in(range); });
};

}  // namespace

Hooks transfer_hooks() {
  static const std::array hooks{
      timed_hook<call::CmdCopyBuffer, copy_buffer>(),
      timed_hook<call::CmdCopyBuffer2, copy_buffer2>(),
      timed_hook<call::CmdCopyBuffer2KHR, copy_buffer2>(),
      timed_hook<call::CmdCopyBufferToImage, upload>(),
      timed_hook<call::CmdCopyBufferToImage2, upload2>(),
      timed_hook<call::CmdCopyBufferToImage2KHR, upload2>(),
      timed_hook<call::CmdCopyImageToBuffer, download>(),
      timed_hook<call::CmdCopyImageToBuffer2, download2>(),
      timed_hook<call::CmdCopyImageToBuffer2KHR, download2>(),
      timed_hook<call::CmdCopyImage, copy_image>(),
      timed_hook<call::CmdCopyImage2, between_images2<copy_image>>(),
      timed_hook<call::CmdCopyImage2KHR, between_images2<copy_image>>(),
      timed_hook<call::CmdResolveImage, resolve>(),
      timed_hook<call::CmdResolveImage2, between_images2<resolve>>(),
      timed_hook<call::CmdResolveImage2KHR, between_images2<resolve>>(),
      timed_hook<call::CmdBlitImage, blit>(),
      timed_hook<call::CmdBlitImage2, between_images2<blit>>(),
      timed_hook<call::CmdBlitImage2KHR, between_images2<blit>>(),
      timed_hook<call::CmdUpdateBuffer, update_buffer>(),
      timed_hook<call::CmdCopyAccelerationStructureKHR, copy_structure>(),
      timed_hook<call::CmdCopyAccelerationStructureToMemoryKHR, copy_structure>(),
      timed_hook<call::CmdCopyMemoryToAccelerationStructureKHR, copy_structure>(),

      timed_hook<call::CmdFillBuffer, fill_buffer>(),
      timed_hook<call::CmdClearColorImage, clear_image>(),
      timed_hook<call::CmdClearDepthStencilImage, clear_image>(),
  };
  return hooks;
}

}  // namespace skein::vulkan
