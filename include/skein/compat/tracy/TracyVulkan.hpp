// Tracy's Vulkan macros, on <skein/vulkan.hpp>. Include Vulkan's header, or volk's, first.
#ifndef SKEIN_TRACY_VULKAN_HPP
#define SKEIN_TRACY_VULKAN_HPP

#include "Tracy.hpp"

#ifdef TRACY_ENABLE
#include <skein/vulkan.hpp>
#endif

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): Tracy's names and forms
namespace tracy {

#ifndef TRACY_ENABLE
class VkCtx;
#else

// Tracy is not told a queue's family, so this submits nothing but the buffer that it is lent.
class VkCtx {
 public:
#ifdef TRACY_VK_USE_SYMBOL_TABLE
  VkCtx(VkInstance instance, VkPhysicalDevice physical, VkDevice device, VkQueue queue,
        VkCommandBuffer commands, PFN_vkGetInstanceProcAddr find_of_instance,
        PFN_vkGetDeviceProcAddr find)
      : context_(instance, physical, device, find_of_instance, find),
        zones_(context_, queue, VK_QUEUE_FAMILY_IGNORED) {
    prepare(device, queue, commands, find);
  }

  VkCtx(VkInstance instance, VkPhysicalDevice physical, VkDevice device,
        PFN_vkGetInstanceProcAddr find_of_instance, PFN_vkGetDeviceProcAddr find)
      : VkCtx(instance, physical, device, VK_NULL_HANDLE, VK_NULL_HANDLE, find_of_instance, find) {}
#else
  // Skein finds the functions for resets and calibration by itself.
  VkCtx(VkPhysicalDevice physical, VkDevice device, VkQueue queue, VkCommandBuffer commands,
        PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT /*list_clocks*/ = nullptr,
        PFN_vkGetCalibratedTimestampsEXT /*read_clock*/ = nullptr)
      : context_({physical, device, vkGetPhysicalDeviceProperties,
                  vkGetPhysicalDeviceMemoryProperties, vkGetPhysicalDeviceQueueFamilyProperties,
                  vkGetDeviceProcAddr, nullptr}),
        zones_(context_, queue, VK_QUEUE_FAMILY_IGNORED) {
    prepare(device, queue, commands, vkGetDeviceProcAddr);
  }

  VkCtx(VkPhysicalDevice physical, VkDevice device, PFN_vkResetQueryPoolEXT /*reset*/,
        PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT /*list_clocks*/,
        PFN_vkGetCalibratedTimestampsEXT /*read_clock*/)
      : VkCtx(physical, device, VkQueue{}, VkCommandBuffer{}) {}
#endif

  void Name(const char* name, size_t size) {
    zones_.rename({name, size});
  }
  void Collect(VkCommandBuffer commands) {
    commands == VK_NULL_HANDLE ? zones_.collect_on_host() : zones_.collect(commands);
  }
  skein::vk::Queue& zones() {
    return zones_;
  }

 private:
  // Queries must be reset before the first zone.
  void prepare(VkDevice device, VkQueue queue, VkCommandBuffer commands,
               PFN_vkGetDeviceProcAddr find) {
    if (commands == VK_NULL_HANDLE) return zones_.collect_on_host();
#define SKEIN_TRACY_VK(name) reinterpret_cast<PFN_##name>(find(device, #name))
    VkCommandBufferBeginInfo begin{};
    begin.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO;
    begin.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    SKEIN_TRACY_VK(vkBeginCommandBuffer)(commands, &begin);
    zones_.collect(commands);
    SKEIN_TRACY_VK(vkEndCommandBuffer)(commands);
    VkSubmitInfo batch{};
    batch.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    batch.commandBufferCount = 1;
    batch.pCommandBuffers = &commands;
    SKEIN_TRACY_VK(vkQueueSubmit)(queue, 1, &batch, VK_NULL_HANDLE);
    SKEIN_TRACY_VK(vkQueueWaitIdle)(queue);
#undef SKEIN_TRACY_VK
  }

  skein::vk::Context context_;
  skein::vk::Queue zones_;
};

// A zone that may end in a later command buffer. Vulkan's validation layers use it, from their own
// fork of Tracy.
class VkCtxManualScope {
 public:
  VkCtxManualScope(VkCtx* context, VkCommandBuffer commands, const char* name, bool is_active)
      : context_(is_active && skein_tracy_is_on() ? context : nullptr),
        zone_(context_ != nullptr ? context_->zones().begin(commands, name) : skein::vk::Zone{}) {}
  VkCtxManualScope(VkCtx* context, const SourceLocationData* place, VkCommandBuffer commands,
                   bool is_active)
      : VkCtxManualScope(context, commands, NameAt(*place), is_active) {}

  void CloseScope(VkCommandBuffer commands) {
    if (context_ != nullptr) std::exchange(context_, nullptr)->zones().end(commands, zone_);
  }

 private:
  VkCtx* context_;
  skein::vk::Zone zone_;
};

class VkCtxScope {
 public:
  VkCtxScope(VkCtx* context, VkCommandBuffer commands, const char* name, bool is_active)
      : commands_(commands), zone_(context, commands, name, is_active) {}
  VkCtxScope(VkCtx* context, const SourceLocationData* place, VkCommandBuffer commands,
             bool is_active)
      : VkCtxScope(context, commands, NameAt(*place), is_active) {}
  VkCtxScope(const VkCtxScope&) = delete;
  VkCtxScope& operator=(const VkCtxScope&) = delete;
  ~VkCtxScope() { zone_.CloseScope(commands_); }

 private:
  VkCommandBuffer commands_;
  VkCtxManualScope zone_;
};

#endif

}  // namespace tracy

using TracyVkCtx = tracy::VkCtx*;

#define TracyVkContext(...) SKEIN_TRACY_OR(new tracy::VkCtx(__VA_ARGS__), nullptr)
#define TracyVkContextCalibrated TracyVkContext
#define TracyVkContextHostCalibrated TracyVkContext
#define TracyVkDestroy(context) SKEIN_TRACY(delete (context);)
#define TracyVkContextName(context, name, size) SKEIN_TRACY((context)->Name(name, size);)
#define TracyVkCollect(context, commands) SKEIN_TRACY((context)->Collect(commands);)
#define TracyVkCollectHost(context) TracyVkCollect(context, VK_NULL_HANDLE)

#define TracyVkNamedZone(context, zone, commands, name, active) \
  SKEIN_TRACY(const tracy::VkCtxScope zone(context, commands, name, active);)
#define TracyVkZone(context, commands, name) \
  TracyVkNamedZone(context, SKEIN_DETAIL_UNIQUE(__COUNTER__), commands, name, true)
#define TracyVkZoneTransient TracyVkNamedZone

// The same with colours and depths of call stacks, which are dropped.
#define TracyVkZoneC(context, commands, name, color) TracyVkZone(context, commands, name)
#define TracyVkZoneS(context, commands, name, depth) TracyVkZone(context, commands, name)
#define TracyVkZoneCS(context, commands, name, color, depth) TracyVkZone(context, commands, name)
#define TracyVkNamedZoneC(context, zone, commands, name, color, active) \
  TracyVkNamedZone(context, zone, commands, name, active)
#define TracyVkNamedZoneCS(context, zone, commands, name, color, depth, active) \
  TracyVkNamedZone(context, zone, commands, name, active)
#define TracyVkNamedZoneS TracyVkNamedZoneC
#define TracyVkZoneTransientS TracyVkNamedZoneC
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

#endif
