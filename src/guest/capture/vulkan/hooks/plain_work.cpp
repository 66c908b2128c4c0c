// The commands of plain_work.def.
#include <array>

#include "capture/vulkan/hooks/timed.hpp"

namespace skein::vulkan {
namespace {

// A dispatch has no name but its kernel's.
Operation operation_of(Context context, live::GpuOpKind kind, const char* name) {
  if (name == nullptr) name = context.buffer.kernel;
  return {.name = name != nullptr ? name : "dispatch", .kind = kind};
}

// For each command, a member that describes it.
struct Describe {
#define SKEIN_WORK(Name, kind, name, ...)                          \
  static constexpr auto of_##Name = [](Context context, auto...) { \
    return operation_of(context, live::GpuOpKind::kind, name);     \
  };
#define SKEIN_ENGINE_WORK(...)
#include "capture/vulkan/plain_work.def"
#undef SKEIN_WORK
#undef SKEIN_ENGINE_WORK
};

template <class Call, class... Args>
VKAPI_ATTR void VKAPI_CALL counted(VkCommandBuffer handle, Args... args) {
  const Device& device = devices.at(handle);
  const CommandBuffer* buffer = device.command_buffers.find(handle);
  if (buffer != nullptr && buffer->recording) buffer->recording->count_engine_work();
  (device.driver.vk.*Call::next)(handle, args...);
}

}  // namespace

Hooks plain_work_hooks() {
#define SKEIN_WORK(Name, ...) timed_hook<call::Name, Describe::of_##Name>(),
#define SKEIN_ENGINE_WORK(Name, ...) hook<call::Name>(counted<call::Name>),
  static const std::array hooks{
#include "capture/vulkan/plain_work.def"
  };
#undef SKEIN_WORK
#undef SKEIN_ENGINE_WORK
  return hooks;
}

}  // namespace skein::vulkan
