// Hooks that put timestamps around commands.
#pragma once

#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"
#include "capture/vulkan/operation.hpp"

namespace skein::vulkan {

// Where a command is being recorded.
struct Context {
  const Device& device;
  const CommandBuffer& buffer;
};

// Which ends of an operation a command is. A render pass has a command for each.
enum class Ends : uint8_t { start, end, both };

// describe(context, the command's arguments...) gives the Operation that it starts.
template <class Call, Ends ends, auto& describe, class... Args>
VKAPI_ATTR void VKAPI_CALL timed(VkCommandBuffer handle, Args... args) {
  const Device& device = devices.at(handle);
  const CommandBuffer* buffer = device.command_buffers.find(handle);
  Recording* recording = buffer != nullptr ? buffer->recording.get() : nullptr;
  // Some commands may also stand inside a pass, and are then part of it.
  if (ends == Ends::both && recording != nullptr && recording->is_in_pass()) recording = nullptr;
  if constexpr (ends != Ends::end) {
    if (recording != nullptr) {
      guarded([&] { recording->begin(describe(Context{device, *buffer}, args...)); });
    }
  }
  (device.driver.vk.*Call::next)(handle, args...);
  if (ends != Ends::start && recording != nullptr) guarded([&] { recording->end(); });
}

template <class Call, auto& describe, Ends ends = Ends::both>
Hook timed_hook() {
  return hook<Call>(timed<Call, ends, describe>);
}

}  // namespace skein::vulkan
