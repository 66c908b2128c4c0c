// The first Vulkan device, with one compute pipeline and a command buffer that runs it.
#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "native/ordinary.hpp"

inline void check(VkResult result) {
  if (result >= 0) return;
  std::fprintf(stderr, "Vulkan failed with %d\n", result);
  std::exit(1);
}

struct Device {
  Device() {
    create_device();
    create_bindings();
    const VkCommandPoolCreateInfo pool_info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandBufferCount = 1};
    check(vkCreateCommandPool(handle, &pool_info, nullptr, &allocation.commandPool));
    check(vkAllocateCommandBuffers(handle, &allocation, &commands));
    create_pipeline();
  }

  void create_device() {
    const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance{};
    check(vkCreateInstance(&instance_info, nullptr, &instance));
    uint32_t count = 1;
    VkPhysicalDevice physical{};
    check(vkEnumeratePhysicalDevices(instance, &count, &physical));
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue_info};
    check(vkCreateDevice(physical, &info, nullptr, &handle));
    vkGetDeviceQueue(handle, 0, 0, &queue);
  }

  void create_bindings() {
    constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorBufferInfo cells{.range = VK_WHOLE_SIZE};
    const VkBufferCreateInfo buffer_info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                         .size = 4096,
                                         .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    check(vkCreateBuffer(handle, &buffer_info, nullptr, &cells.buffer));
    const VkMemoryAllocateInfo memory_info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                           .allocationSize = 4096};
    VkDeviceMemory memory{};
    check(vkAllocateMemory(handle, &memory_info, nullptr, &memory));
    check(vkBindBufferMemory(handle, cells.buffer, memory, 0));

    const VkDescriptorSetLayoutBinding binding{0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo set_info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding};
    VkDescriptorSetLayout set_layout{};
    check(vkCreateDescriptorSetLayout(handle, &set_info, nullptr, &set_layout));
    const VkPipelineLayoutCreateInfo layout_info{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout};
    check(vkCreatePipelineLayout(handle, &layout_info, nullptr, &layout));
    const VkDescriptorPoolSize size{storage, 1};
    const VkDescriptorPoolCreateInfo pool_info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &size};
    VkDescriptorSetAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &set_layout};
    check(vkCreateDescriptorPool(handle, &pool_info, nullptr, &allocation.descriptorPool));
    check(vkAllocateDescriptorSets(handle, &allocation, &set));
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .descriptorCount = 1,
                                     .descriptorType = storage,
                                     .pBufferInfo = &cells};
    vkUpdateDescriptorSets(handle, 1, &write, 0, nullptr);
  }

  void create_pipeline() {
    static constexpr auto code = std::to_array<uint32_t>({
#include "iterate.comp.inc"
    });
    const VkShaderModuleCreateInfo source{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = sizeof code,
                                          .pCode = code.data()};
    VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = layout};
    check(vkCreateShaderModule(handle, &source, nullptr, &info.stage.module));
    vkDestroyPipeline(handle, pipeline, nullptr);
    check(vkCreateComputePipelines(handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    vkDestroyShaderModule(handle, info.stage.module, nullptr);
  }

  // A group takes about a microsecond.
  void record(uint32_t groups) const {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0,
                            nullptr);
    vkCmdDispatch(commands, groups, 1, 1);
    check(vkEndCommandBuffer(commands));
  }

  void submit() const {
    const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
  }

  VkDevice handle{};
  VkQueue queue{};
  VkPipelineLayout layout{};
  VkDescriptorSet set{};
  VkPipeline pipeline{};
  VkCommandBuffer commands{};
};
