#include <array>

#include "scenarios.hpp"

namespace workload {
namespace {

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkImageSubresourceLayers colour{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

void buffer_transfers(VkCommandBuffer commands, VkBuffer from, VkBuffer to) {
  vkCmdFillBuffer(commands, from, 96, VK_WHOLE_SIZE, 7);
  barrier(commands);
  const std::array<uint32_t, 3> words{};
  vkCmdUpdateBuffer(commands, from, 0, sizeof words, words.data());
  barrier(commands);
  const std::array<VkBufferCopy, 2> regions{{{0, 0, 100}, {200, 200, 20}}};
  vkCmdCopyBuffer(commands, from, to, 2, regions.data());
  barrier(commands);
  const VkBufferCopy2 region{.sType = VK_STRUCTURE_TYPE_BUFFER_COPY_2, .size = 300};
  const VkCopyBufferInfo2 info{VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2, nullptr, from, to, 1, &region};
  vkCmdCopyBuffer2(commands, &info);
  barrier(commands);
}

// 4 x 2 texels each.
void image_transfers(VkCommandBuffer commands, VkBuffer buffer, VkImage a, VkImage b,
                     VkImage multisampled) {
  const VkExtent3D size{4, 2, 1};
  const VkBufferImageCopy region{.imageSubresource = colour, .imageExtent = size};
  vkCmdCopyBufferToImage(commands, buffer, a, general, 1, &region);
  barrier(commands);
  const VkImageCopy copy{colour, {}, colour, {}, size};
  vkCmdCopyImage(commands, a, general, b, general, 1, &copy);
  barrier(commands);
  const VkImageBlit mirror{colour, {{}, {16, 8, 1}}, colour, {{4, 0, 0}, {0, 2, 1}}};
  vkCmdBlitImage(commands, a, general, b, general, 1, &mirror, VK_FILTER_NEAREST);
  barrier(commands);
  const VkImageResolve resolve{colour, {}, colour, {}, size};
  vkCmdResolveImage(commands, multisampled, general, b, general, 1, &resolve);
  barrier(commands);
  vkCmdCopyImageToBuffer(commands, b, general, buffer, 1, &region);
  barrier(commands);
}

// 4 x 4 texels each.
void image_transfers2(VkCommandBuffer commands, VkBuffer buffer, VkImage a, VkImage b,
                      VkImage multisampled) {
  const VkExtent3D size{4, 4, 1};
  const VkBufferImageCopy2 region{.sType = VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2,
                                  .imageSubresource = colour,
                                  .imageExtent = size};
  const VkCopyBufferToImageInfo2 upload{
      VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2, nullptr, buffer, a, general, 1, &region};
  vkCmdCopyBufferToImage2(commands, &upload);
  barrier(commands);
  const VkImageCopy2 copied{VK_STRUCTURE_TYPE_IMAGE_COPY_2, nullptr, colour, {}, colour, {}, size};
  const VkCopyImageInfo2 copy{
      VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2, nullptr, a, general, b, general, 1, &copied};
  vkCmdCopyImage2(commands, &copy);
  barrier(commands);
  const VkImageBlit2 shrunk{
      VK_STRUCTURE_TYPE_IMAGE_BLIT_2, nullptr, colour, {{}, {16, 8, 1}}, colour, {{}, {4, 4, 1}}};
  const VkBlitImageInfo2 blit{
      VK_STRUCTURE_TYPE_BLIT_IMAGE_INFO_2, nullptr, a, general, b, general, 1, &shrunk};
  vkCmdBlitImage2(commands, &blit);
  barrier(commands);
  const VkImageResolve2 resolved{
      VK_STRUCTURE_TYPE_IMAGE_RESOLVE_2, nullptr, colour, {}, colour, {}, size};
  const VkResolveImageInfo2 resolve{VK_STRUCTURE_TYPE_RESOLVE_IMAGE_INFO_2,
                                    nullptr,
                                    multisampled,
                                    general,
                                    b,
                                    general,
                                    1,
                                    &resolved};
  vkCmdResolveImage2(commands, &resolve);
  barrier(commands);
  const VkCopyImageToBufferInfo2 download{
      VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2, nullptr, b, general, buffer, 1, &region};
  vkCmdCopyImageToBuffer2(commands, &download);
}

VkRenderPassBeginInfo beginning(const Pass& pass, uint32_t width) {
  return {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
          .renderPass = pass.handle,
          .framebuffer = pass.framebuffer,
          .renderArea = {{}, {width, Gpu::image_size.height}}};
}

void render(VkCommandBuffer commands, const Image& target, VkRenderingFlags flags) {
  const VkRenderingAttachmentInfo attachment{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = target.view,
                                             .imageLayout = general};
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .flags = flags,
                             .renderArea = {{}, Gpu::image_size},
                             .layerCount = 1,
                             .colorAttachmentCount = 1,
                             .pColorAttachments = &attachment};
  vkCmdBeginRendering(commands, &info);
  vkCmdEndRendering(commands);
}

}  // namespace

void kernels(Gpu& gpu) {
  void* mapped = nullptr;
  VkBuffer groups = gpu.make_buffer(&mapped);
  *static_cast<VkDispatchIndirectCommand*>(mapped) = {2, 1, 1};
  VkCommandBuffer recorded = gpu.record([&](VkCommandBuffer commands) {
    gpu.dispatch(commands, 5);
    vkCmdDispatchBase(commands, 0, 0, 0, 2, 3, 4);
    barrier(commands);
    vkCmdDispatchIndirect(commands, groups, 0);
    barrier(commands);
    for (const uint32_t rounds : {1, 2, 1}) {
      gpu.bind(commands, gpu.make_kernel(rounds));
      vkCmdDispatch(commands, 1, 1, 1);
      barrier(commands);
    }
  });

  const VkCommandBufferSubmitInfo entry{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                        recorded};
  const VkSubmitInfo2 batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                            .commandBufferInfoCount = 1,
                            .pCommandBufferInfos = &entry};
  check(vkQueueSubmit2(gpu.queue, 1, &batch, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(gpu.queue));
}

void named_shader(Gpu& gpu) {
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
    gpu.bind(commands, gpu.make_kernel(1, "softmax.comp"));
    vkCmdDispatch(commands, 1, 1, 1);
    barrier(commands);
  })});
}

void one_time_fills(Gpu& gpu) {
  VkBuffer buffer = gpu.make_buffer();
  for (const VkDeviceSize bytes : {4, 8, 12}) {
    gpu.run({gpu.record(
        [&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, buffer, 0, bytes, 1); },
        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)});
  }
}

void transfers(Gpu& gpu) {
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
    VkBuffer buffer = gpu.make_buffer();
    buffer_transfers(commands, buffer, gpu.make_buffer());

    VkImage a = gpu.make_image(commands, 2).handle;
    VkImage b = gpu.make_image(commands).handle;
    VkImage multisampled = gpu.make_image(commands, 1, VK_SAMPLE_COUNT_4_BIT).handle;
    const VkClearColorValue black{};
    const VkImageSubresourceRange all{VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                      VK_REMAINING_ARRAY_LAYERS};
    vkCmdClearColorImage(commands, a, general, &black, 1, &all);
    barrier(commands);
    image_transfers(commands, buffer, a, b, multisampled);
    image_transfers2(commands, buffer, a, b, multisampled);
  })});
}

void passes(Gpu& gpu) {
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
    const Image target = gpu.make_image(commands);
    const Pass plain = gpu.make_pass(target);
    const Pass stereo = gpu.make_pass(gpu.make_image(commands, 2), 0b11);
    gpu.name(VK_OBJECT_TYPE_RENDER_PASS, stereo.handle, "stereo");

    // Its contents are a secondary, so the primary may record nothing else inside.
    const VkCommandBufferInheritanceInfo inside{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = plain.handle};
    VkCommandBuffer contents = gpu.record(
        [](VkCommandBuffer) {}, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inside);
    const VkRenderPassBeginInfo first = beginning(plain, 10);
    vkCmdBeginRenderPass(commands, &first, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(commands, 1, &contents);
    vkCmdEndRenderPass(commands);
    barrier(commands);

    const VkRenderPassBeginInfo second = beginning(stereo, 12);
    const VkSubpassBeginInfo begin{VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO};
    const VkSubpassEndInfo end{VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
    vkCmdBeginRenderPass2(commands, &second, &begin);
    vkCmdEndRenderPass2(commands, &end);
    barrier(commands);

    render(commands, target, 0);
  })});
}

// One pass in three parts, each in a command buffer of its own, between two dispatches.
void suspended_pass(Gpu& gpu) {
  constexpr VkRenderingFlags suspends = VK_RENDERING_SUSPENDING_BIT;
  constexpr VkRenderingFlags resumes = VK_RENDERING_RESUMING_BIT;
  Image target{};
  gpu.run(
      {gpu.record([&](VkCommandBuffer commands) {
         target = gpu.make_image(commands);
         gpu.dispatch(commands, 1);
         render(commands, target, suspends);
       }),
       gpu.record([&](VkCommandBuffer commands) { render(commands, target, resumes | suspends); }),
       gpu.record([&](VkCommandBuffer commands) {
         render(commands, target, resumes);
         gpu.dispatch(commands, 2);
       })});
}

}  // namespace workload
