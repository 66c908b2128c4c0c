// Calls that can take long, and need nothing from the layer but a zone.
#include <array>

#include "capture/vulkan/device.hpp"
#include "capture/vulkan/hooks/hooks.hpp"

#undef SKEIN_CATEGORY
#define SKEIN_CATEGORY "vulkan"

namespace skein::vulkan {
namespace {

// Each of these gives a zone's arguments, from those of the call after its first.
using Arguments = std::array<skein_arg, 2>;

constexpr auto nothing = [](auto...) { return Arguments{}; };
constexpr auto fences = [](uint32_t count, const VkFence*, VkBool32 all, uint64_t) {
  return Arguments{arg("fences", count), arg("all", all != VK_FALSE)};
};
constexpr auto semaphores = [](const VkSemaphoreWaitInfo* info, uint64_t) {
  return Arguments{arg("semaphores", info->semaphoreCount),
                   arg("all", (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) == 0)};
};
constexpr auto queries = [](VkQueryPool, uint32_t, uint32_t count, size_t, void*, VkDeviceSize,
                            VkQueryResultFlags flags) {
  return Arguments{arg("queries", count), arg("wait", (flags & VK_QUERY_RESULT_WAIT_BIT) != 0)};
};
constexpr auto present = [](const VkPresentInfoKHR* info) {
  return Arguments{arg("swapchains", info->swapchainCount), arg("image", info->pImageIndices[0])};
};
constexpr auto present_id = [](VkSwapchainKHR, uint64_t id, uint64_t) {
  return Arguments{arg("present_id", id)};
};
constexpr auto batches = [](uint32_t count, auto...) { return Arguments{arg("batches", count)}; };
constexpr auto pipelines = [](VkPipelineCache, uint32_t count, auto...) {
  return Arguments{arg("pipelines", count)};
};
constexpr auto deferred_pipelines = [](VkDeferredOperationKHR, auto... rest) {
  return pipelines(rest...);
};

template <class Call, auto& describe, class Handle, class... Args>
VKAPI_ATTR VkResult VKAPI_CALL in_zone(Handle handle, Args... args) {
  const Arguments given = describe(args...);
  const ScopedZone zone(SKEIN_ZONE_BEGIN(Call::name, given[0], given[1]));
  return note_result(zone, (devices.at(handle).driver.vk.*Call::next)(handle, args...));
}

VKAPI_ATTR VkResult VKAPI_CALL present_frame(VkQueue handle, const VkPresentInfoKHR* info) {
  const VkResult result = in_zone<call::QueuePresentKHR, present>(handle, info);
  if (result >= VK_SUCCESS) SKEIN_FRAME_NAMED("present");
  return result;
}

template <class Call, auto& describe>
Hook zone_hook() {
  return hook<Call>(in_zone<Call, describe>);
}

}  // namespace

Hooks zone_hooks() {
  static const std::array hooks{
      zone_hook<call::WaitForFences, fences>(),
      zone_hook<call::WaitSemaphores, semaphores>(),
      zone_hook<call::WaitSemaphoresKHR, semaphores>(),
      zone_hook<call::QueueWaitIdle, nothing>(),
      zone_hook<call::DeviceWaitIdle, nothing>(),
      zone_hook<call::GetQueryPoolResults, queries>(),
      zone_hook<call::AcquireNextImageKHR, nothing>(),
      zone_hook<call::AcquireNextImage2KHR, nothing>(),
      hook<call::QueuePresentKHR>(present_frame),
      zone_hook<call::WaitForPresentKHR, present_id>(),
      zone_hook<call::QueueBindSparse, batches>(),
      zone_hook<call::CreateGraphicsPipelines, pipelines>(),
      zone_hook<call::CreateRayTracingPipelinesKHR, deferred_pipelines>(),
  };
  return hooks;
}

}  // namespace skein::vulkan
