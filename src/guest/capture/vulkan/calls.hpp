// The Vulkan functions that the layer calls or replaces, as the next layer down provides them.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>

// An extension's function and its core alias are listed apart: a device may have only one of them.
// clang-format off
#define SKEIN_INSTANCE_CALLS(X)                                                                    \
  X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceProperties)          \
  X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceProperties2KHR)                               \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties)                   \
  SKEIN_DEBUG_UTILS_CALLS(X)

// Functions of a device that belong to an extension of the instance.
#define SKEIN_DEBUG_UTILS_CALLS(X)                                                                 \
  X(SetDebugUtilsObjectNameEXT)                                                                    \
  X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(CmdInsertDebugUtilsLabelEXT)         \
  X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT) X(QueueInsertDebugUtilsLabelEXT)

#define SKEIN_DEVICE_CALLS(X)                                                                      \
  X(DestroyDevice) X(GetDeviceQueue) X(GetDeviceQueue2) SKEIN_DEBUG_UTILS_CALLS(X)                 \
                                                                                                   \
  X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) X(QueueBindSparse) X(QueuePresentKHR)          \
  X(AcquireNextImageKHR) X(AcquireNextImage2KHR) X(QueueWaitIdle) X(DeviceWaitIdle)                \
  X(WaitForFences) X(WaitSemaphores) X(WaitSemaphoresKHR) X(WaitForPresentKHR)                     \
  X(CreateFence) X(DestroyFence) X(ResetFences) X(GetFenceStatus)                                  \
                                                                                                   \
  X(AllocateMemory) X(FreeMemory) X(MapMemory) X(CreateImage) X(DestroyImage) X(CreateBuffer)      \
  X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory)                              \
  X(CreateShaderModule) X(DestroyShaderModule) X(CreateComputePipelines)                           \
  X(CreateGraphicsPipelines) X(CreateRayTracingPipelinesKHR) X(DestroyPipeline)                    \
  X(CreateRenderPass) X(CreateRenderPass2) X(CreateRenderPass2KHR)                                 \
  X(ResetQueryPool) X(ResetQueryPoolEXT)                                                           \
  X(CreateEvent) X(DestroyEvent) X(GetEventStatus) X(ResetEvent) X(CmdSetEvent)                    \
  X(DestroyRenderPass) X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults)               \
                                                                                                   \
  X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers)       \
  X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdExecuteCommands) X(CmdBindPipeline)               \
  X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CmdCopyQueryPoolResults) X(CmdPipelineBarrier)       \
                                                                                                   \
  X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchBaseKHR) X(CmdDispatchIndirect)                   \
  X(CmdTraceRaysKHR) X(CmdTraceRaysIndirectKHR) X(CmdBuildAccelerationStructuresKHR)               \
  X(CmdBuildAccelerationStructuresIndirectKHR) X(CmdCopyAccelerationStructureKHR)                  \
  X(CmdCopyAccelerationStructureToMemoryKHR) X(CmdCopyMemoryToAccelerationStructureKHR)            \
                                                                                                   \
  X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR)                           \
  X(CmdNextSubpass) X(CmdNextSubpass2) X(CmdNextSubpass2KHR)                                       \
  X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR)                                 \
  X(CmdBeginRendering) X(CmdBeginRenderingKHR) X(CmdEndRendering) X(CmdEndRenderingKHR)            \
                                                                                                   \
  X(CmdCopyBuffer) X(CmdCopyBuffer2) X(CmdCopyBuffer2KHR)                                          \
  X(CmdCopyImage) X(CmdCopyImage2) X(CmdCopyImage2KHR)                                             \
  X(CmdCopyBufferToImage) X(CmdCopyBufferToImage2) X(CmdCopyBufferToImage2KHR)                     \
  X(CmdCopyImageToBuffer) X(CmdCopyImageToBuffer2) X(CmdCopyImageToBuffer2KHR)                     \
  X(CmdBlitImage) X(CmdBlitImage2) X(CmdBlitImage2KHR)                                             \
  X(CmdResolveImage) X(CmdResolveImage2) X(CmdResolveImage2KHR)                                    \
  X(CmdUpdateBuffer) X(CmdFillBuffer) X(CmdClearColorImage) X(CmdClearDepthStencilImage)
// clang-format on

// Those that the oldest headers lack have types of ours, with the parameters of plain_work.def.
#define SKEIN_NEWER_CALLS(X) X(CmdEndRendering2KHR, Wide) X(CmdEndRendering2EXT, Wide)

#define SKEIN_CALL_MEMBER(Name) PFN_vk##Name Name = nullptr;
#define SKEIN_NEWER_MEMBER(Name, ...) void (*Name)(VkCommandBuffer, __VA_ARGS__) = nullptr;
#define SKEIN_CALL_LOAD(Name, ...) \
  Name = reinterpret_cast<decltype(Name)>(find(handle, "vk" #Name));
#define SKEIN_CALL_TAG(Name, ...)                    \
  struct Name {                                      \
    using Pointer = decltype(DeviceCalls::Name);     \
    static constexpr const char* name = "vk" #Name;  \
    static constexpr auto next = &DeviceCalls::Name; \
  };
#define SKEIN_WORK(Name, kind, name, ...) SKEIN_ENGINE_WORK(Name, __VA_ARGS__)

namespace skein::vulkan {

using Word = uint32_t;
using Wide = uint64_t;

// In both tables, a function that is not available is null.

struct InstanceCalls {
  InstanceCalls(VkInstance handle, PFN_vkGetInstanceProcAddr find){
      SKEIN_INSTANCE_CALLS(SKEIN_CALL_LOAD)} SKEIN_INSTANCE_CALLS(SKEIN_CALL_MEMBER)
};

// clang-format off
struct DeviceCalls {
  DeviceCalls(VkDevice handle, PFN_vkGetDeviceProcAddr find) {
    SKEIN_DEVICE_CALLS(SKEIN_CALL_LOAD)
    SKEIN_NEWER_CALLS(SKEIN_CALL_LOAD)
#define SKEIN_ENGINE_WORK SKEIN_CALL_LOAD
#include "capture/vulkan/plain_work.def"
#undef SKEIN_ENGINE_WORK
  }

  SKEIN_DEVICE_CALLS(SKEIN_CALL_MEMBER)
  SKEIN_NEWER_CALLS(SKEIN_NEWER_MEMBER)
#define SKEIN_ENGINE_WORK SKEIN_NEWER_MEMBER
#include "capture/vulkan/plain_work.def"
#undef SKEIN_ENGINE_WORK
};

// Each device function as a type, so that one template can replace many: call::CmdDispatch.
namespace call {
SKEIN_DEVICE_CALLS(SKEIN_CALL_TAG)
SKEIN_NEWER_CALLS(SKEIN_CALL_TAG)
#define SKEIN_ENGINE_WORK SKEIN_CALL_TAG
#include "capture/vulkan/plain_work.def"
#undef SKEIN_ENGINE_WORK
}  // namespace call
// clang-format on

}  // namespace skein::vulkan

#undef SKEIN_CALL_MEMBER
#undef SKEIN_NEWER_MEMBER
#undef SKEIN_CALL_LOAD
#undef SKEIN_CALL_TAG
#undef SKEIN_WORK
