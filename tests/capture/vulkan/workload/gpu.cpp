#include "gpu.hpp"

#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace workload {
namespace {

constexpr auto spin_code = std::to_array<uint32_t>({
#include "spin.comp.inc"
});

}  // namespace

void check(VkResult result) {
  if (result >= 0) return;
  std::printf("error %d\n", result);
  std::exit(1);
}

void barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier writes{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &writes, 0, nullptr, 0, nullptr);
}

template <class Handle, class Info>
Handle Gpu::make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                 void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                 const Info& info) {
  Handle handle{};
  check(create(device, &info, nullptr, &handle));
  clean_ups_.emplace_back([this, destroy, handle] { destroy(device, handle, nullptr); });
  return handle;
}

Gpu::Gpu(const Options& options) {
  create_device(options);
  pool = create_pool();
  fence_ = make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  create_bindings();
  kernel_ = make_kernel(100);
  name(VK_OBJECT_TYPE_PIPELINE, kernel_, "spin");
}

Gpu::~Gpu() {
  check(vkDeviceWaitIdle(device));
  vkDestroyCommandPool(device, pool, nullptr);
  for (; !clean_ups_.empty(); clean_ups_.pop_back()) clean_ups_.back()();
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

void Gpu::create_device(const Options& options) {
  const char* const debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = options.api_version};
  const VkInstanceCreateInfo wish{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &debug_utils};
  check(vkCreateInstance(&wish, nullptr, &instance));
  uint32_t count = 1;
  check(vkEnumeratePhysicalDevices(instance, &count, &physical));

  VkPhysicalDeviceVulkan11Features v11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .multiview = VK_TRUE};
  VkPhysicalDeviceVulkan12Features v12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &v11,
      .hostQueryReset = options.resets_on_host ? VK_TRUE : VK_FALSE,
      .timelineSemaphore = VK_TRUE};
  const VkPhysicalDeviceVulkan13Features v13{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .pNext = &v12,
      .synchronization2 = VK_TRUE,
      .dynamicRendering = VK_TRUE};
  // Both software drivers have one queue family, which can do everything.
  const std::vector<float> priorities(options.queue_count, 1);
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueCount = options.queue_count,
                                       .pQueuePriorities = priorities.data()};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = options.api_version >= VK_API_VERSION_1_3 ? &v13 : nullptr,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues};
  check(vkCreateDevice(physical, &info, nullptr, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
}

void Gpu::create_bindings() {
  constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorSetLayoutBinding binding{0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  VkDescriptorSetLayout set_layout =
      make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
           {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
            .bindingCount = 1,
            .pBindings = &binding});
  layout_ = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                 {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                  .setLayoutCount = 1,
                  .pSetLayouts = &set_layout});
  const VkDescriptorPoolSize size{storage, 1};
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                              .maxSets = 1,
                              .poolSizeCount = 1,
                              .pPoolSizes = &size}),
      .descriptorSetCount = 1,
      .pSetLayouts = &set_layout};
  check(vkAllocateDescriptorSets(device, &allocation, &set_));
  const VkDescriptorBufferInfo buffer{make_buffer(&counter_), 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set_,
                                   .descriptorCount = 1,
                                   .descriptorType = storage,
                                   .pBufferInfo = &buffer};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

// Memory that the host can see, if the object may have that.
VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs) {
  VkPhysicalDeviceMemoryProperties offered{};
  vkGetPhysicalDeviceMemoryProperties(physical, &offered);
  uint32_t coherent = 0;
  for (uint32_t type = 0; type < offered.memoryTypeCount; ++type) {
    const VkMemoryPropertyFlags flags = offered.memoryTypes[type].propertyFlags;
    if ((flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0) coherent |= 1U << type;
  }
  const uint32_t best = needs.memoryTypeBits & coherent;
  const auto type =
      static_cast<uint32_t>(std::countr_zero(best != 0 ? best : needs.memoryTypeBits));
  return make(vkAllocateMemory, vkFreeMemory,
              {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
}

VkBuffer Gpu::make_buffer(void** mapped) {
  VkBuffer buffer =
      make(vkCreateBuffer, vkDestroyBuffer,
           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = buffer_size,
            .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                     VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkDeviceMemory memory = allocate(needs);
  check(vkBindBufferMemory(device, buffer, memory, 0));
  if (mapped != nullptr) {
    check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, mapped));
    std::memset(*mapped, 0, buffer_size);
  }
  return buffer;
}

Image Gpu::make_image(VkCommandBuffer commands, uint32_t layers, VkSampleCountFlagBits samples) {
  VkImage image =
      make(vkCreateImage, vkDestroyImage,
           {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = VK_IMAGE_TYPE_2D,
            .format = format,
            .extent = {image_size.width, image_size.height, 1},
            .mipLevels = 1,
            .arrayLayers = layers,
            .samples = samples,
            .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                     VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device, image, &needs);
  check(vkBindImageMemory(device, image, allocate(needs), 0));

  const VkImageSubresourceRange all{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers};
  const VkImageMemoryBarrier transition{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = image,
      .subresourceRange = all};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                       &transition);
  return {image, make(vkCreateImageView, vkDestroyImageView,
                      {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                       .image = image,
                       .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                       .format = format,
                       .subresourceRange = all})};
}

Pass Gpu::make_pass(const Image& target, uint32_t view_mask) {
  const VkAttachmentDescription attachment{.format = format,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
  const VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_GENERAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &colour};
  const VkRenderPassMultiviewCreateInfo views{
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
      .subpassCount = 1,
      .pViewMasks = &view_mask};
  VkRenderPass pass = make(vkCreateRenderPass, vkDestroyRenderPass,
                           {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                            .pNext = view_mask != 0 ? &views : nullptr,
                            .attachmentCount = 1,
                            .pAttachments = &attachment,
                            .subpassCount = 1,
                            .pSubpasses = &subpass});
  return {pass, make(vkCreateFramebuffer, vkDestroyFramebuffer,
                     {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                      .renderPass = pass,
                      .attachmentCount = 1,
                      .pAttachments = &target.view,
                      .width = image_size.width,
                      .height = image_size.height,
                      .layers = 1})};
}

VkPipeline Gpu::make_kernel(uint32_t rounds, const char* shader_name) {
  VkShaderModule shader = make(vkCreateShaderModule, vkDestroyShaderModule,
                               {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                .codeSize = sizeof spin_code,
                                .pCode = spin_code.data()});
  if (shader_name != nullptr) name(VK_OBJECT_TYPE_SHADER_MODULE, shader, shader_name);
  const VkSpecializationMapEntry entry{0, 0, sizeof rounds};
  const VkSpecializationInfo constants{1, &entry, sizeof rounds, &rounds};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader,
                .pName = "main",
                .pSpecializationInfo = &constants},
      .layout = layout_};
  VkPipeline kernel{};
  check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &kernel));
  clean_ups_.emplace_back([this, kernel] { vkDestroyPipeline(device, kernel, nullptr); });
  return kernel;
}

VkSemaphore Gpu::make_timeline() {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  return make(vkCreateSemaphore, vkDestroySemaphore,
              {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
}

void Gpu::name(VkObjectType type, void* object, const char* text) const {
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           nullptr, type, reinterpret_cast<uint64_t>(object), text};
  check(reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
      vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT"))(device, &info));
}

VkCommandPool Gpu::create_pool() const {
  const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
  VkCommandPool created{};
  check(vkCreateCommandPool(device, &info, nullptr, &created));
  return created;
}

VkCommandBuffer Gpu::record(const Recorder& recorder, VkCommandBufferUsageFlags usage,
                            const VkCommandBufferInheritanceInfo* inheritance) const {
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool,
      .level = inheritance != nullptr ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                      : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  VkCommandBuffer commands{};
  check(vkAllocateCommandBuffers(device, &allocation, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage,
                                       inheritance};
  check(vkBeginCommandBuffer(commands, &begin));
  recorder(commands);
  check(vkEndCommandBuffer(commands));
  return commands;
}

void Gpu::bind(VkCommandBuffer commands, VkPipeline pipeline) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0,
                          nullptr);
}

void Gpu::dispatch(VkCommandBuffer commands, uint32_t groups) const {
  bind(commands, kernel_);
  vkCmdDispatch(commands, groups, 1, 1);
  barrier(commands);
}

VkCommandBuffer Gpu::record_dispatch(uint32_t groups, VkCommandBufferUsageFlags usage) const {
  return record([&](VkCommandBuffer commands) { dispatch(commands, groups); }, usage);
}

void Gpu::submit(const CommandList& commands, VkSemaphore gate, VkFence signal) const {
  const uint64_t opened = 1;
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             nullptr, 1, &opened};
  const bool gated = gate != VK_NULL_HANDLE;
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .pNext = gated ? &values : nullptr,
                           .waitSemaphoreCount = gated ? 1U : 0U,
                           .pWaitSemaphores = &gate,
                           .pWaitDstStageMask = &stage,
                           .commandBufferCount = static_cast<uint32_t>(commands.size()),
                           .pCommandBuffers = commands.data()};
  check(vkQueueSubmit(queue, 1, &batch, signal));
}

void Gpu::open(VkSemaphore gate) const {
  const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate, 1};
  check(vkSignalSemaphore(device, &info));
}

void Gpu::run(const CommandList& commands) const {
  submit(commands, VK_NULL_HANDLE, fence_);
  check(vkWaitForFences(device, 1, &fence_, VK_TRUE, UINT64_MAX));
  check(vkResetFences(device, 1, &fence_));
}

}  // namespace workload
