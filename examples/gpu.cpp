#include "gpu.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace example {
namespace {

constexpr auto blur_code = std::to_array<uint32_t>({
#include "blur.comp.inc"
});
constexpr auto edges_code = std::to_array<uint32_t>({
#include "edges.comp.inc"
});

constexpr VkDeviceSize image_bytes = sizeof(int32_t) * width * height;
constexpr uint32_t group_side = 8;  // as in the shaders

[[noreturn]] void fail(const std::string& message) {
  std::fprintf(stderr, "skein-example: %s\n", message.c_str());
  std::exit(1);
}

void check(VkResult result) {
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) fail("no Vulkan driver; install mesa-vulkan-drivers");
  if (result < 0) fail("Vulkan failed with error " + std::to_string(result));
}

}  // namespace

Gpu::Gpu() {
  create_instance();
  create_device();
  staging_ =
      create_buffer(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkMapMemory(device_, staging_.memory, 0, VK_WHOLE_SIZE, 0, &mapped_));
  for (Buffer& image : images_) image = create_buffer(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  create_bindings();
  blur_ = create_kernel("blur", blur_code);
  edges_ = create_kernel("find edges", edges_code);
  create_commands();
}

Gpu::~Gpu() {
  vkDestroyFence(device_, done_, nullptr);
  vkDestroyCommandPool(device_, command_pool_, nullptr);
  for (VkPipeline kernel : {blur_, edges_}) vkDestroyPipeline(device_, kernel, nullptr);
  vkDestroyDescriptorPool(device_, descriptor_pool_, nullptr);
  vkDestroyPipelineLayout(device_, layout_, nullptr);
  vkDestroyDescriptorSetLayout(device_, set_layout_, nullptr);
  for (const Buffer& buffer : {staging_, images_[0], images_[1]}) {
    vkDestroyBuffer(device_, buffer.handle, nullptr);
    vkFreeMemory(device_, buffer.memory, nullptr);
  }
  vkDestroyDevice(device_, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

Image Gpu::filter(const Image& source, int blur_passes) {
  std::memcpy(mapped_, source.data(), image_bytes);
  record(blur_passes);
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue_, 1, &batch, done_));
  check(vkWaitForFences(device_, 1, &done_, VK_TRUE, UINT64_MAX));
  check(vkResetFences(device_, 1, &done_));
  Image result(source.size());
  std::memcpy(result.data(), mapped_, image_bytes);
  return result;
}

void Gpu::record(int blur_passes) {
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  const VkBufferCopy whole{.size = image_bytes};
  check(vkBeginCommandBuffer(commands_, &begin));
  vkCmdCopyBuffer(commands_, staging_.handle, images_[0].handle, 1, &whole);
  barrier();
  size_t current = 0;
  for (int pass = 0; pass <= blur_passes; ++pass) {
    vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE,
                      pass < blur_passes ? blur_ : edges_);
    vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1,
                            &reading_[current], 0, nullptr);
    vkCmdDispatch(commands_, width / group_side, height / group_side, 1);
    barrier();
    current = 1 - current;
  }
  vkCmdCopyBuffer(commands_, images_[current].handle, staging_.handle, 1, &whole);
  barrier();
  check(vkEndCommandBuffer(commands_));
}

// Whatever comes next, on the device or the host, sees what was written so far.
void Gpu::barrier() {
  const VkMemoryBarrier writes{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &writes, 0, nullptr, 0, nullptr);
}

void Gpu::create_instance() {
  const char* const debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;  // the loader provides it
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &debug_utils};
  check(vkCreateInstance(&info, nullptr, &instance_));
  uint32_t count = 1;
  check(vkEnumeratePhysicalDevices(instance_, &count, &physical_));
  if (count == 0) fail("no Vulkan device; install mesa-vulkan-drivers");
  VkPhysicalDeviceProperties properties{};
  vkGetPhysicalDeviceProperties(physical_, &properties);
  name_ = properties.deviceName;
}

void Gpu::create_device() {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, families.data());
  while (family_ < count && (families[family_].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) ++family_;
  if (family_ == count) fail(name_ + " has no compute queue");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family_,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  check(vkCreateDevice(physical_, &info, nullptr, &device_));
  vkGetDeviceQueue(device_, family_, 0, &queue_);
}

Gpu::Buffer Gpu::create_buffer(VkMemoryPropertyFlags properties) {
  Buffer buffer{};
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = image_bytes,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  check(vkCreateBuffer(device_, &info, nullptr, &buffer.handle));

  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device_, buffer.handle, &needs);
  VkPhysicalDeviceMemoryProperties offered{};
  vkGetPhysicalDeviceMemoryProperties(physical_, &offered);
  uint32_t type = 0;  // Vulkan guarantees one for both kinds that are asked for
  while ((needs.memoryTypeBits >> type & 1) == 0 ||
         (offered.memoryTypes[type].propertyFlags & properties) != properties) {
    ++type;
  }
  const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                        .allocationSize = needs.size,
                                        .memoryTypeIndex = type};
  check(vkAllocateMemory(device_, &allocation, nullptr, &buffer.memory));
  check(vkBindBufferMemory(device_, buffer.handle, buffer.memory, 0));
  return buffer;
}

void Gpu::create_bindings() {
  constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const std::array<VkDescriptorSetLayoutBinding, 2> bindings{
      {{0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT}, {1, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT}}};
  const VkDescriptorSetLayoutCreateInfo set{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 2,
      .pBindings = bindings.data()};
  check(vkCreateDescriptorSetLayout(device_, &set, nullptr, &set_layout_));
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &set_layout_};
  check(vkCreatePipelineLayout(device_, &layout, nullptr, &layout_));
  const VkDescriptorPoolSize size{storage, 4};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 2,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size};
  check(vkCreateDescriptorPool(device_, &pool, nullptr, &descriptor_pool_));

  for (size_t read = 0; read < 2; ++read) {
    const VkDescriptorSetAllocateInfo allocation{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = descriptor_pool_,
        .descriptorSetCount = 1,
        .pSetLayouts = &set_layout_};
    check(vkAllocateDescriptorSets(device_, &allocation, &reading_[read]));
    const std::array<VkDescriptorBufferInfo, 2> buffers{
        {{images_[read].handle, 0, VK_WHOLE_SIZE}, {images_[1 - read].handle, 0, VK_WHOLE_SIZE}}};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = reading_[read],
                                     .descriptorCount = 2,
                                     .descriptorType = storage,
                                     .pBufferInfo = buffers.data()};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  }
}

VkPipeline Gpu::create_kernel(const char* name, std::span<const uint32_t> code) {
  const VkShaderModuleCreateInfo source{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size_bytes(),
                                        .pCode = code.data()};
  VkShaderModule shader{};
  check(vkCreateShaderModule(device_, &source, nullptr, &shader));
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader,
                .pName = "main"},
      .layout = layout_};
  VkPipeline kernel{};
  check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &kernel));
  vkDestroyShaderModule(device_, shader, nullptr);

  // Skein, like other tools, shows a pipeline under its debug name.
  const VkDebugUtilsObjectNameInfoEXT label{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = VK_OBJECT_TYPE_PIPELINE,
      .objectHandle = reinterpret_cast<uint64_t>(kernel),
      .pObjectName = name};
  const auto set_name = reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
      vkGetInstanceProcAddr(instance_, "vkSetDebugUtilsObjectNameEXT"));
  check(set_name(device_, &label));
  return kernel;
}

void Gpu::create_commands() {
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = family_};
  check(vkCreateCommandPool(device_, &pool, nullptr, &command_pool_));
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = command_pool_,
      .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device_, &allocation, &commands_));
  const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  check(vkCreateFence(device_, &fence, nullptr, &done_));
}

}  // namespace example
