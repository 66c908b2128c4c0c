// The labels of VK_EXT_debug_utils. One that is inserted is a range without length.
#include <array>

#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"

namespace skein::vulkan {
namespace {

// A null `name` ends the innermost label.
void add_label(Device& device, VkCommandBuffer handle, const char* name) {
  const CommandBuffer* buffer = device.command_buffers.find(handle);
  if (buffer == nullptr || !buffer->recording || submits_only()) return;
  if (name != nullptr) {
    buffer->recording->begin_label(name);
  } else {
    buffer->recording->end_label();
  }
}

void add_label(Device& device, VkQueue handle, const char* name) {
  if (Queue* queue = device.find_queue(handle)) queue->add_label(name);
}

template <class Call, bool ends_too, class Handle>
VKAPI_ATTR void VKAPI_CALL begin(Handle handle, const VkDebugUtilsLabelEXT* label) {
  Device& device = devices.at(handle);
  if (const auto next = device.driver.vk.*Call::next) next(handle, label);
  guarded([&] {
    add_label(device, handle, label->pLabelName != nullptr ? label->pLabelName : "");
    if (ends_too) add_label(device, handle, nullptr);
  });
}

template <class Call, class Handle>
VKAPI_ATTR void VKAPI_CALL end(Handle handle) {
  Device& device = devices.at(handle);
  guarded([&] { add_label(device, handle, nullptr); });
  if (const auto next = device.driver.vk.*Call::next) next(handle);
}

}  // namespace

Hooks label_hooks() {
  using namespace call;
  static const std::array hooks{
      hook<CmdBeginDebugUtilsLabelEXT>(begin<CmdBeginDebugUtilsLabelEXT, false>),
      hook<CmdInsertDebugUtilsLabelEXT>(begin<CmdInsertDebugUtilsLabelEXT, true>),
      hook<CmdEndDebugUtilsLabelEXT>(end<CmdEndDebugUtilsLabelEXT>),
      hook<QueueBeginDebugUtilsLabelEXT>(begin<QueueBeginDebugUtilsLabelEXT, false>),
      hook<QueueInsertDebugUtilsLabelEXT>(begin<QueueInsertDebugUtilsLabelEXT, true>),
      hook<QueueEndDebugUtilsLabelEXT>(end<QueueEndDebugUtilsLabelEXT>),
  };
  return hooks;
}

}  // namespace skein::vulkan
