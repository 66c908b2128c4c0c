// Objects that give operations their names, sizes and queue families.
//
// Each is forgotten before it is destroyed: from then on, another thread may get the same handle.
#include <array>

#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"
#include "capture/vulkan/structures.hpp"

namespace skein::vulkan {
namespace {

void remember(Device& device, VkBuffer buffer, const VkBufferCreateInfo& info) {
  device.buffer_sizes.set(buffer, info.size);
}

void remember(Device& device, VkImage image, const VkImageCreateInfo& info) {
  device.images.set(image, {info.format, info.extent, info.mipLevels, info.arrayLayers});
}

void remember(Device& device, VkShaderModule shader, const VkShaderModuleCreateInfo& info) {
  device.names.add_shader(shader, info);
}

void remember(Device& device, VkCommandPool pool, const VkCommandPoolCreateInfo& info) {
  device.command_buffers.add_pool(pool, device.physical.family(info.queueFamilyIndex), info.flags);
}

void remember(Device& device, VkRenderPass pass, const VkRenderPassCreateInfo& info) {
  const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  // Either every subpass has a view mask, or none has.
  device.multiview_passes.set(
      pass, views != nullptr && views->subpassCount > 0 && views->pViewMasks[0] != 0);
}

void remember(Device& device, VkRenderPass pass, const VkRenderPassCreateInfo2& info) {
  device.multiview_passes.set(pass, info.pSubpasses[0].viewMask != 0);
}

void forget(Device& device, VkRenderPass pass) {
  device.multiview_passes.erase(pass);
  device.names.remove(pass);
}

void forget(Device& device, VkBuffer buffer) {
  device.buffer_sizes.erase(buffer);
}

void forget(Device& device, VkImage image) {
  device.images.erase(image);
}

void forget(Device& device, VkCommandPool pool) {
  device.command_buffers.remove_pool(pool);
}

void forget(Device& device, auto named) {
  device.names.remove(named);
}

template <class Call, class Info, class Object>
VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice handle, const Info* info,
                                      const VkAllocationCallbacks* allocator, Object* object) {
  Device& device = devices.at(handle);
  const VkResult result = (device.driver.vk.*Call::next)(handle, info, allocator, object);
  if (result == VK_SUCCESS) guarded([&] { remember(device, *object, *info); });
  // These calls are many and short, so only one that has failed is a zone.
  if (result < VK_SUCCESS)
    note_result(ScopedZone(SKEIN_ZONE_BEGIN_IN("vulkan", Call::name)), result);
  return result;
}

template <class Call, class Object>
VKAPI_ATTR void VKAPI_CALL destroy(VkDevice handle, Object object,
                                   const VkAllocationCallbacks* allocator) {
  Device& device = devices.at(handle);
  forget(device, object);
  (device.driver.vk.*Call::next)(handle, object, allocator);
}

template <class Call>
Hook create_hook() {
  return hook<Call>(create<Call>);
}

template <class Call>
Hook destroy_hook() {
  return hook<Call>(destroy<Call>);
}

VKAPI_ATTR VkResult VKAPI_CALL create_kernels(VkDevice handle, VkPipelineCache cache,
                                              uint32_t count,
                                              const VkComputePipelineCreateInfo* infos,
                                              const VkAllocationCallbacks* allocator,
                                              VkPipeline* pipelines) {
  const ScopedZone zone(
      SKEIN_ZONE_BEGIN_IN("vulkan", "vkCreateComputePipelines", arg("pipelines", count)));
  Device& device = devices.at(handle);
  const VkResult result =
      device.driver.vk.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
  // Some may have been created whatever the result; the others are null.
  for (uint32_t i = 0; i < count; ++i) {
    if (pipelines[i] == VK_NULL_HANDLE) continue;
    guarded([&] { device.names.add_kernel(pipelines[i], infos[i].stage); });
  }
  return note_result(zone, result);
}

VKAPI_ATTR VkResult VKAPI_CALL set_name(VkDevice handle,
                                        const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = devices.at(handle);
  guarded([&] { device.names.rename(*info); });
  return device.driver.vk.SetDebugUtilsObjectNameEXT(handle, info);
}

}  // namespace

Hooks object_hooks() {
  static const std::array hooks{
      create_hook<call::CreateBuffer>(),
      destroy_hook<call::DestroyBuffer>(),
      create_hook<call::CreateImage>(),
      destroy_hook<call::DestroyImage>(),
      create_hook<call::CreateCommandPool>(),
      destroy_hook<call::DestroyCommandPool>(),
      create_hook<call::CreateShaderModule>(),
      destroy_hook<call::DestroyShaderModule>(),
      hook<call::CreateComputePipelines>(create_kernels),
      destroy_hook<call::DestroyPipeline>(),
      create_hook<call::CreateRenderPass>(),
      create_hook<call::CreateRenderPass2>(),
      create_hook<call::CreateRenderPass2KHR>(),
      destroy_hook<call::DestroyRenderPass>(),
      hook<call::SetDebugUtilsObjectNameEXT>(set_name),
  };
  return hooks;
}

}  // namespace skein::vulkan
