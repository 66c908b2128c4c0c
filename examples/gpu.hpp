// The example's filters in plain Vulkan 1.0, with no window and nothing of Skein's.
#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <span>
#include <string>

#include "image.hpp"

namespace example {

// Any failure ends the program with a message.
class Gpu {
 public:
  Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  [[nodiscard]] const std::string& name() const { return name_; }

  // Uploads the image, blurs it, finds its edges and downloads the result.
  Image filter(const Image& source, int blur_passes);

 private:
  struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
  };

  void create_instance();
  void create_device();
  Buffer create_buffer(VkMemoryPropertyFlags properties);
  void create_bindings();
  VkPipeline create_kernel(const char* name, std::span<const uint32_t> code);
  void create_commands();
  void record(int blur_passes);
  void barrier();

  std::string name_;
  VkInstance instance_{};
  VkPhysicalDevice physical_{};
  uint32_t family_ = 0;
  VkDevice device_{};
  VkQueue queue_{};

  Buffer staging_{};
  void* mapped_ = nullptr;
  std::array<Buffer, 2> images_{};  // each pass reads one and writes the other

  VkDescriptorSetLayout set_layout_{};
  VkPipelineLayout layout_{};
  VkDescriptorPool descriptor_pool_{};
  std::array<VkDescriptorSet, 2> reading_{};  // by the image that is read
  VkPipeline blur_{};
  VkPipeline edges_{};

  VkCommandPool command_pool_{};
  VkCommandBuffer commands_{};
  VkFence done_{};
};

}  // namespace example
