// The program's command pools and command buffers, and what each buffer holds.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <unordered_set>

#include "capture/vulkan/handle_map.hpp"
#include "capture/vulkan/physical_device.hpp"
#include "capture/vulkan/recording.hpp"

namespace skein::vulkan {

// Whether the user has asked for the times of whole submissions alone.
bool submits_only();

struct CommandBuffer {
  const QueueFamily* family;
  bool is_protected;
  bool is_secondary;
  // Kept over a reset, since a buffer cannot be submitted until it is begun again. Null before
  // that, and after a failure.
  std::shared_ptr<Recording> recording;
  const char* kernel = nullptr;  // the name of the bound compute pipeline
};

class CommandBuffers {
 public:
  explicit CommandBuffers(Stock& stock) : stock_(stock) {}

  void add_pool(VkCommandPool pool, const QueueFamily& family, VkCommandPoolCreateFlags flags);
  void remove_pool(VkCommandPool pool);
  void add(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles);
  void remove(VkCommandPool pool, std::span<const VkCommandBuffer> handles);
  void begin(VkCommandBuffer handle, VkCommandBufferUsageFlags usage);

  // Both are null for a buffer that the layer failed to follow.
  [[nodiscard]] CommandBuffer* find(VkCommandBuffer handle) const { return buffers_.find(handle); }
  [[nodiscard]] std::shared_ptr<const Recording> recording_of(VkCommandBuffer handle) const;

 private:
  struct Pool {
    const QueueFamily* family;
    bool is_protected;
    std::unordered_set<VkCommandBuffer> buffers;
  };

  Stock& stock_;
  HandleMap<VkCommandPool, Pool> pools_;
  HandleMap<VkCommandBuffer, CommandBuffer> buffers_;
};

}  // namespace skein::vulkan
