// Commands that run shaders: dispatches, render passes and ray tracing.
#include <array>

#include "capture/vulkan/hooks/timed.hpp"

namespace skein::vulkan {
namespace {

using Kind = live::GpuOpKind;
using Shape = Operation::Shape;

constexpr auto indirect_dispatch = [](Context context, auto...) {
  const char* name = context.buffer.kernel;
  return Operation{.name = name != nullptr ? name : "dispatch", .kind = Kind::kernel};
};

constexpr auto dispatch = [](Context context, uint32_t x, uint32_t y, uint32_t z) {
  Operation operation = indirect_dispatch(context);
  operation.size = {x, y, z};
  operation.shape = Shape::groups;
  return operation;
};

constexpr auto dispatch_base = [](Context context, uint32_t, uint32_t, uint32_t, auto... groups) {
  return dispatch(context, groups...);
};

Operation pass(const char* name, VkExtent2D area) {
  return {
      .name = name, .size = {area.width, area.height}, .shape = Shape::area, .kind = Kind::pass};
}

bool is_inline(VkSubpassContents contents) {
  return contents == VK_SUBPASS_CONTENTS_INLINE;
}

bool is_inline(const VkSubpassBeginInfo* info) {
  return is_inline(info->contents);
}

constexpr auto render_pass = [](Context context, const VkRenderPassBeginInfo* info, auto contents) {
  Operation operation = pass(context.device.names.of(info->renderPass), info->renderArea.extent);
  operation.is_inline = is_inline(contents);
  operation.is_multiview = context.device.multiview_passes.get(info->renderPass);
  return operation;
};

template <class Call, class Contents, class... Rest>
VKAPI_ATTR void VKAPI_CALL next_subpass(VkCommandBuffer handle, Contents contents, Rest... rest) {
  const Device& device = devices.at(handle);
  const CommandBuffer* buffer = device.command_buffers.find(handle);
  if (buffer != nullptr && buffer->recording) buffer->recording->next_subpass(is_inline(contents));
  (device.driver.vk.*Call::next)(handle, contents, rest...);
}

constexpr auto rendering = [](Context, const VkRenderingInfo* info) {
  Operation operation = pass(nullptr, info->renderArea.extent);
  operation.resumes = (info->flags & VK_RENDERING_RESUMING_BIT) != 0;
  operation.suspends = (info->flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  operation.is_inline = (info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) == 0;
  operation.is_multiview = info->viewMask != 0;
  return operation;
};

constexpr auto trace_rays = [](auto...) {
  return Operation{.name = "trace rays", .kind = Kind::kernel};
};

constexpr auto build_structures = [](auto...) {
  return Operation{.name = "build acceleration structures", .kind = Kind::other};
};

}  // namespace

Hooks work_hooks() {
  static const std::array hooks{
      timed_hook<call::CmdDispatch, dispatch>(),
      timed_hook<call::CmdDispatchBase, dispatch_base>(),
      timed_hook<call::CmdDispatchBaseKHR, dispatch_base>(),
      timed_hook<call::CmdDispatchIndirect, indirect_dispatch>(),

      timed_hook<call::CmdBeginRenderPass, render_pass, Ends::start>(),
      timed_hook<call::CmdEndRenderPass, render_pass, Ends::end>(),
      timed_hook<call::CmdBeginRenderPass2, render_pass, Ends::start>(),
      timed_hook<call::CmdEndRenderPass2, render_pass, Ends::end>(),
      timed_hook<call::CmdBeginRenderPass2KHR, render_pass, Ends::start>(),
      timed_hook<call::CmdEndRenderPass2KHR, render_pass, Ends::end>(),
      hook<call::CmdNextSubpass>(next_subpass<call::CmdNextSubpass>),
      hook<call::CmdNextSubpass2>(next_subpass<call::CmdNextSubpass2>),
      hook<call::CmdNextSubpass2KHR>(next_subpass<call::CmdNextSubpass2KHR>),
      timed_hook<call::CmdBeginRendering, rendering, Ends::start>(),
      timed_hook<call::CmdEndRendering, rendering, Ends::end>(),
      timed_hook<call::CmdBeginRenderingKHR, rendering, Ends::start>(),
      timed_hook<call::CmdEndRenderingKHR, rendering, Ends::end>(),
      timed_hook<call::CmdEndRendering2KHR, rendering, Ends::end>(),
      timed_hook<call::CmdEndRendering2EXT, rendering, Ends::end>(),

      timed_hook<call::CmdTraceRaysKHR, trace_rays>(),
      timed_hook<call::CmdTraceRaysIndirectKHR, trace_rays>(),
      timed_hook<call::CmdBuildAccelerationStructuresKHR, build_structures>(),
      timed_hook<call::CmdBuildAccelerationStructuresIndirectKHR, build_structures>(),
  };
  return hooks;
}

}  // namespace skein::vulkan
