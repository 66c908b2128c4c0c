// What kernels and render passes are called.
#pragma once

#include <vulkan/vulkan.h>

#include <mutex>
#include <string>
#include <unordered_set>

#include "capture/vulkan/handle_map.hpp"

namespace skein::vulkan {

// Thread-safe. Each distinct name is kept as long as the device: results outlive their pipelines.
class Names {
 public:
  void add_shader(VkShaderModule shader, const VkShaderModuleCreateInfo& info);
  // Until the program names it, a kernel is called like "main#1f0c9a3e": the entry point or the
  // shader's name, and a hash of the code and its specialisation.
  void add_kernel(VkPipeline pipeline, const VkPipelineShaderStageCreateInfo& stage);
  void rename(const VkDebugUtilsObjectNameInfoEXT& info);

  void remove(VkShaderModule shader) { shaders_.erase(shader); }
  void remove(VkPipeline pipeline) { kernels_.erase(pipeline); }
  void remove(VkRenderPass pass) { passes_.erase(pass); }

  // Null where there is none.
  [[nodiscard]] const char* of(VkPipeline pipeline) const;
  [[nodiscard]] const char* of(VkRenderPass pass) const { return passes_.get(pass); }

 private:
  struct Shader {
    uint64_t hash = 0;
    const char* name = nullptr;
  };
  struct Kernel {
    const char* derived = nullptr;
    const char* given = nullptr;
  };

  const char* keep(std::string name);

  HandleMap<VkShaderModule, Shader> shaders_;
  HandleMap<VkPipeline, Kernel> kernels_;
  HandleMap<VkRenderPass, const char*> passes_;
  std::mutex mutex_;
  std::unordered_set<std::string> kept_;
};

}  // namespace skein::vulkan
