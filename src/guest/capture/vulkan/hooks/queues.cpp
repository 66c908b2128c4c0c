// Getting a queue, and sending it work.
#include <array>

#include "capture/vulkan/batches.hpp"
#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"

namespace skein::vulkan {
namespace {

VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice handle, uint32_t family, uint32_t index,
                                     VkQueue* queue) {
  Device& device = devices.at(handle);
  device.driver.vk.GetDeviceQueue(handle, family, index, queue);
  guarded([&] { device.add_queue(*queue, family, index); });
}

VKAPI_ATTR void VKAPI_CALL get_queue2(VkDevice handle, const VkDeviceQueueInfo2* info,
                                      VkQueue* queue) {
  Device& device = devices.at(handle);
  device.driver.vk.GetDeviceQueue2(handle, info, queue);
  if (*queue == VK_NULL_HANDLE) return;
  guarded([&] { device.add_queue(*queue, info->queueFamilyIndex, info->queueIndex); });
}

template <class Batch>
size_t count_command_buffers(std::span<const Batch> batches) {
  size_t count = 0;
  for (const Batch& batch : batches) count += entries_of(batch).size();
  return count;
}

template <class Call, class Batch>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue handle, uint32_t count, const Batch* first,
                                      VkFence fence) {
  const std::span batches(first, count);
  const ScopedZone zone(
      SKEIN_ZONE_BEGIN_IN("vulkan", Call::name, arg("batches", count),
                          arg("command_buffers", count_command_buffers(batches))));
  skein_source_launches(zone.id());
  Device& device = devices.at(handle);
  const auto next = device.driver.vk.*Call::next;
  Queue* queue = device.find_queue(handle);
  const VkResult result = queue != nullptr ? queue->submit(next, batches, fence, zone.id())
                                           : next(handle, count, first, fence);
  return note_result(zone, result);
}

}  // namespace

Hooks queue_hooks() {
  static const std::array hooks{
      hook<call::GetDeviceQueue>(get_queue),
      hook<call::GetDeviceQueue2>(get_queue2),
      hook<call::QueueSubmit>(submit<call::QueueSubmit>),
      hook<call::QueueSubmit2>(submit<call::QueueSubmit2>),
      hook<call::QueueSubmit2KHR>(submit<call::QueueSubmit2KHR>),
  };
  return hooks;
}

}  // namespace skein::vulkan
