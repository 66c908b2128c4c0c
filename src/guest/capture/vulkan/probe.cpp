// Fills a buffer on every device.
#include <vulkan/vulkan.h>

#include <array>
#include <bit>
#include <span>

#include "capture/probe/probe.hpp"

// Calls a function of the loader `vk`, which has to succeed.
#define SKEIN_MUST(name, ...) check(SKEIN_FROM(vk, name)(__VA_ARGS__), #name)

namespace skein::probe {
namespace {

uint32_t compute_family_of(const Library& vk, VkPhysicalDevice physical) {
  const auto list = SKEIN_FROM(vk, vkGetPhysicalDeviceQueueFamilyProperties);
  std::array<VkQueueFamilyProperties, 32> families{};
  uint32_t count = families.size();
  list(physical, &count, families.data());
  for (uint32_t index = 0; index < families.size(); ++index) {
    if ((families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return index;
  }
  return 0;
}

VkBuffer make_buffer(const Library& vk, VkDevice device) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = 4096,
                                .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer{};
  SKEIN_MUST(vkCreateBuffer, device, &info, nullptr, &buffer);
  VkMemoryRequirements needs{};
  SKEIN_FROM(vk, vkGetBufferMemoryRequirements)(device, buffer, &needs);
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex = static_cast<uint32_t>(std::countr_zero(needs.memoryTypeBits))};
  VkDeviceMemory memory{};
  SKEIN_MUST(vkAllocateMemory, device, &allocation, nullptr, &memory);
  SKEIN_MUST(vkBindBufferMemory, device, buffer, memory, 0);
  return buffer;
}

void fill_on(const Library& vk, VkPhysicalDevice physical) {
  const uint32_t family = compute_family_of(vk, physical);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queues};
  VkDevice device{};
  SKEIN_MUST(vkCreateDevice, physical, &info, nullptr, &device);

  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                     family};
  VkCommandBufferAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandBufferCount = 1};
  SKEIN_MUST(vkCreateCommandPool, device, &pool, nullptr, &allocation.commandPool);
  VkCommandBuffer commands{};
  SKEIN_MUST(vkAllocateCommandBuffers, device, &allocation, &commands);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  SKEIN_MUST(vkBeginCommandBuffer, commands, &begin);
  SKEIN_FROM(vk, vkCmdFillBuffer)(commands, make_buffer(vk, device), 0, VK_WHOLE_SIZE, 1);
  SKEIN_MUST(vkEndCommandBuffer, commands);

  VkQueue queue{};
  SKEIN_FROM(vk, vkGetDeviceQueue)(device, family, 0, &queue);
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
  SKEIN_MUST(vkQueueSubmit, queue, 1, &batch, VK_NULL_HANDLE);
  SKEIN_MUST(vkQueueWaitIdle, queue);
}

}  // namespace

void vulkan() {
  constexpr const char* remedy = "install your GPU's driver, or mesa-vulkan-drivers for the CPU.";
  const Library vk({"libvulkan.so.1"}, "install libvulkan1 and your GPU's driver.");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
  VkInstance instance{};
  check(SKEIN_FROM(vk, vkCreateInstance)(&info, nullptr, &instance), "vkCreateInstance", remedy);
  std::array<VkPhysicalDevice, 32> devices{};
  uint32_t count = devices.size();
  if (SKEIN_FROM(vk, vkEnumeratePhysicalDevices)(instance, &count, devices.data()) < 0 ||
      count == 0) {
    throw std::runtime_error(std::string("Vulkan has no device; ") + remedy);
  }
  for (VkPhysicalDevice device : std::span(devices.data(), count)) fill_on(vk, device);
}

}  // namespace skein::probe
