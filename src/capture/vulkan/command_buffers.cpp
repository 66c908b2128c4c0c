#include "capture/vulkan/command_buffers.hpp"

namespace skein::vulkan {
namespace {

std::optional<Untimed> obstacle_of(const CommandBuffer& buffer, bool simultaneous_use) {
  if (buffer.family->obstacle) return buffer.family->obstacle;
  if (buffer.is_protected) return Untimed::protected_work;
  // Two queues would write the same queries at once, and by submission it is too late to tell.
  if (simultaneous_use && buffer.family->queue_count > 1) return Untimed::shared_between_queues;
  return std::nullopt;
}

}  // namespace

void CommandBuffers::add_pool(VkCommandPool pool, const QueueFamily& family,
                              VkCommandPoolCreateFlags flags) {
  pools_.set(pool, {&family, (flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0});
}

void CommandBuffers::remove_pool(VkCommandPool pool) {
  const Pool* known = pools_.find(pool);
  if (known == nullptr) return;
  for (VkCommandBuffer handle : known->buffers) buffers_.erase(handle);
  pools_.erase(pool);
}

void CommandBuffers::add(VkCommandPool pool, std::span<const VkCommandBuffer> handles) {
  Pool* known = pools_.find(pool);
  if (known == nullptr) return;
  for (VkCommandBuffer handle : handles) {
    known->buffers.insert(handle);
    buffers_.set(handle, {known->family, known->is_protected});
  }
}

void CommandBuffers::remove(VkCommandPool pool, std::span<const VkCommandBuffer> handles) {
  Pool* known = pools_.find(pool);
  if (known == nullptr) return;
  for (VkCommandBuffer handle : handles) {
    known->buffers.erase(handle);
    buffers_.erase(handle);
  }
}

void CommandBuffers::begin(VkCommandBuffer handle, VkCommandBufferUsageFlags usage) {
  CommandBuffer* buffer = find(handle);
  if (buffer == nullptr) return;
  const bool simultaneous_use = (usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  buffer->kernel = nullptr;
  buffer->recording.reset();
  buffer->recording = std::make_shared<Recording>(
      driver_, queries_, handle, obstacle_of(*buffer, simultaneous_use), simultaneous_use);
}

std::shared_ptr<const Recording> CommandBuffers::recording_of(VkCommandBuffer handle) const {
  const CommandBuffer* buffer = find(handle);
  return buffer != nullptr ? buffer->recording : nullptr;
}

}  // namespace skein::vulkan
