#include "capture/vulkan/command_buffers.hpp"

#include <cstdlib>
#include <string_view>

namespace skein::vulkan {
namespace {

std::optional<Untimed> obstacle_of(const CommandBuffer& buffer, VkCommandBufferUsageFlags usage) {
  if (buffer.family->obstacle) return buffer.family->obstacle;
  if (buffer.is_protected) return Untimed::protected_work;
  if (submits_only()) return Untimed::not_wanted;
  // The host could not reset its queries between two runs.
  if (buffer.family->host_resets && (usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) == 0) {
    return Untimed::reused_on_transfer_queue;
  }
  const bool simultaneous_use = (usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  if (buffer.family->host_resets && simultaneous_use) return Untimed::reused_on_transfer_queue;
  // Two queues would write the same queries at once, and by submission it is too late to tell.
  if (simultaneous_use && buffer.family->queue_count > 1) return Untimed::shared_between_queues;
  return std::nullopt;
}

}  // namespace

bool submits_only() {
  static const bool is_asked = [] {
    const char* detail = std::getenv(live::gpu_detail_variable);
    return detail != nullptr && std::string_view(detail) == "submits";
  }();
  return is_asked;
}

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

void CommandBuffers::add(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles) {
  Pool* known = pools_.find(info.commandPool);
  if (known == nullptr) return;
  for (VkCommandBuffer handle : std::span(handles, info.commandBufferCount)) {
    known->buffers.insert(handle);
    buffers_.set(handle, {known->family, known->is_protected,
                          info.level == VK_COMMAND_BUFFER_LEVEL_SECONDARY});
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
  const Recording::Use use{
      obstacle_of(*buffer, usage), (usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0,
      buffer->is_secondary && (usage & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0,
      buffer->family->host_resets};
  buffer->kernel = nullptr;
  buffer->recording.reset();
  buffer->recording = std::make_shared<Recording>(stock_, handle, use);
}

std::shared_ptr<const Recording> CommandBuffers::recording_of(VkCommandBuffer handle) const {
  const CommandBuffer* buffer = find(handle);
  return buffer != nullptr ? buffer->recording : nullptr;
}

}  // namespace skein::vulkan
