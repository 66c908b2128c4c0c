// The life of a command buffer, and the commands that are not work themselves.
#include <array>

#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"

namespace skein::vulkan {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                                        VkCommandBuffer* buffers) {
  Device& device = devices.at(handle);
  const VkResult result = device.driver.vk.AllocateCommandBuffers(handle, info, buffers);
  if (result != VK_SUCCESS) return result;
  guarded([&] { device.command_buffers.add(*info, buffers); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL release(VkDevice handle, VkCommandPool pool, uint32_t count,
                                   const VkCommandBuffer* buffers) {
  Device& device = devices.at(handle);
  device.command_buffers.remove(pool, {buffers, count});
  device.driver.vk.FreeCommandBuffers(handle, pool, count, buffers);
}

VKAPI_ATTR VkResult VKAPI_CALL begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  Device& device = devices.at(handle);
  guarded([&] { device.command_buffers.begin(handle, info->flags); });
  return device.driver.vk.BeginCommandBuffer(handle, info);
}

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                         VkPipeline pipeline) {
  const Device& device = devices.at(handle);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
    CommandBuffer* buffer = device.command_buffers.find(handle);
    if (buffer != nullptr) buffer->kernel = device.names.of(pipeline);
  }
  device.driver.vk.CmdBindPipeline(handle, point, pipeline);
}

// The call is split where a secondary is about to run again, so that its timestamps can be kept.
VKAPI_ATTR void VKAPI_CALL execute(VkCommandBuffer handle, uint32_t count,
                                   const VkCommandBuffer* secondaries) {
  const Device& device = devices.at(handle);
  const CommandBuffer* buffer = device.command_buffers.find(handle);
  uint32_t passed_on = 0;
  const auto pass_on_before = [&](uint32_t end) {
    if (end == passed_on) return;
    device.driver.vk.CmdExecuteCommands(handle, end - passed_on, secondaries + passed_on);
    passed_on = end;
  };
  for (uint32_t i = 0; i < count && buffer != nullptr && buffer->recording; ++i) {
    auto secondary = device.command_buffers.recording_of(secondaries[i]);
    if (!secondary) continue;
    if (buffer->recording->needs_stash(*secondary)) {
      pass_on_before(i);
      guarded([&] { buffer->recording->stash(*secondary); });
    }
    guarded([&] { buffer->recording->execute(std::move(secondary)); });
  }
  pass_on_before(count);
}

}  // namespace

Hooks command_buffer_hooks() {
  static const std::array hooks{
      hook<call::AllocateCommandBuffers>(allocate), hook<call::FreeCommandBuffers>(release),
      hook<call::BeginCommandBuffer>(begin),        hook<call::CmdBindPipeline>(bind_pipeline),
      hook<call::CmdExecuteCommands>(execute),
  };
  return hooks;
}

}  // namespace skein::vulkan
