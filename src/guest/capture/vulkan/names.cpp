#include "capture/vulkan/names.hpp"

#include <array>
#include <cstdio>

#include "capture/common/hash.hpp"
#include "capture/vulkan/structures.hpp"

namespace skein::vulkan {
namespace {

using capture::Hash;

uint64_t hash_of(const VkShaderModuleCreateInfo& info) {
  Hash hash;
  hash.add(info.pCode, info.codeSize);
  return hash.value();
}

// Entry by entry, since the bytes between them may be uninitialised.
void add_constants(Hash& hash, const VkSpecializationInfo& constants) {
  for (const auto& entry : std::span(constants.pMapEntries, constants.mapEntryCount)) {
    hash.add(entry.constantID);
    hash.add(static_cast<const char*>(constants.pData) + entry.offset, entry.size);
  }
}

}  // namespace

void Names::add_shader(VkShaderModule shader, const VkShaderModuleCreateInfo& info) {
  shaders_.set(shader, {hash_of(info)});
}

void Names::add_kernel(VkPipeline pipeline, const VkPipelineShaderStageCreateInfo& stage) {
  const auto* inline_code = find_in_chain<VkShaderModuleCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  const Shader shader =
      inline_code != nullptr ? Shader{hash_of(*inline_code)} : shaders_.get(stage.module);
  Hash hash;
  hash.add(shader.hash);
  if (stage.pSpecializationInfo != nullptr) add_constants(hash, *stage.pSpecializationInfo);

  std::array<char, 10> suffix{};
  std::snprintf(suffix.data(), suffix.size(), "#%08x",
                static_cast<uint32_t>(hash.value() ^ hash.value() >> 32));
  // One shader is often many kernels, which only their constants tell apart.
  const bool name_is_enough = shader.name != nullptr && stage.pSpecializationInfo == nullptr;
  const std::string name = shader.name != nullptr ? shader.name : stage.pName;
  kernels_.set(pipeline, {.derived = keep(name_is_enough ? name : name + suffix.data())});
}

void Names::rename(const VkDebugUtilsObjectNameInfoEXT& info) {
  const auto given = [&] {
    const bool removed = info.pObjectName == nullptr || *info.pObjectName == '\0';
    return removed ? nullptr : keep(info.pObjectName);
  };
  if (info.objectType == VK_OBJECT_TYPE_RENDER_PASS) {
    passes_.set(reinterpret_cast<VkRenderPass>(info.objectHandle), given());
  } else if (info.objectType == VK_OBJECT_TYPE_SHADER_MODULE) {
    auto* const shader = reinterpret_cast<VkShaderModule>(info.objectHandle);
    shaders_.set(shader, {shaders_.get(shader).hash, given()});
  } else if (info.objectType == VK_OBJECT_TYPE_PIPELINE) {
    auto* const pipeline = reinterpret_cast<VkPipeline>(info.objectHandle);
    const Kernel kernel = kernels_.get(pipeline);
    if (kernel.derived != nullptr) kernels_.set(pipeline, {kernel.derived, given()});
  }
}

const char* Names::of(VkPipeline pipeline) const {
  const Kernel kernel = kernels_.get(pipeline);
  return kernel.given != nullptr ? kernel.given : kernel.derived;
}

const char* Names::keep(std::string name) {
  const std::scoped_lock lock(mutex_);
  return kept_.insert(std::move(name)).first->c_str();
}

}  // namespace skein::vulkan
