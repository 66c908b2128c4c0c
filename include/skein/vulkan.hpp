// GPU zones for engines and layers that instrument themselves. docs/recording/vulkan-zones.md is
// the manual.
//
// Nothing here throws or fails: a zone that cannot be timed is counted in the trace. Only libskein
// need be linked, and Vulkan is called through the function pointers that are given.
#ifndef SKEIN_VULKAN_HPP
#define SKEIN_VULKAN_HPP

#include <skein/vulkan_abi.h>
#include <skein/skein.hpp>

// A GPU zone in `commands`, from here to the end of the scope. The name is any string.
#define SKEIN_VULKAN_ZONE(queue, commands, name) \
  const ::skein::vk::ScopedZone SKEIN_DETAIL_UNIQUE(__COUNTER__)(queue, commands, name)

namespace skein::vk {

using Zone = skein_vulkan_zone;

// One VkDevice. Destroy it after its Queues, and before the device.
class Context {
 public:
  explicit Context(const skein_vulkan_device& device) {
#ifndef SKEIN_DISABLE
    calls_ = static_cast<const skein_vulkan_calls*>(skein_extension("vulkan"));
#endif
    if (calls_ != nullptr) state_ = calls_->create_context(&device);
  }

  // A layer passes the next layer's two functions, and the loader's pfnSetDeviceLoaderData.
  Context(VkInstance instance, VkPhysicalDevice physical_device, VkDevice device,
          PFN_vkGetInstanceProcAddr get_instance_proc_addr,
          PFN_vkGetDeviceProcAddr get_device_proc_addr,
          decltype(skein_vulkan_device::set_loader_data) set_loader_data = nullptr)
      : Context({physical_device, device,
                 reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(
                     get_instance_proc_addr(instance, "vkGetPhysicalDeviceProperties")),
                 reinterpret_cast<PFN_vkGetPhysicalDeviceMemoryProperties>(
                     get_instance_proc_addr(instance, "vkGetPhysicalDeviceMemoryProperties")),
                 reinterpret_cast<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(
                     get_instance_proc_addr(instance, "vkGetPhysicalDeviceQueueFamilyProperties")),
                 get_device_proc_addr, set_loader_data}) {}

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() {
    if (state_ != nullptr) calls_->destroy_context(state_);
  }

 private:
  friend class Queue;

  const skein_vulkan_calls* calls_ = nullptr;
  skein_vulkan_context* state_ = nullptr;
};

// The zones of one VkQueue. Members that submit count as a use of that queue, which Vulkan lets one
// thread make at a time; so do the constructor and the destructor. Any thread may call the others.
class Queue {
 public:
  // With a null `queue`, or the family VK_QUEUE_FAMILY_IGNORED, it never submits.
  Queue(const Context& context, VkQueue queue, uint32_t family, std::string_view name = "zones")
      : calls_(context.calls_),
        state_(context.state_ == nullptr
                   ? nullptr
                   : calls_->create_queue(context.state_, queue, family, skein_text_of(name))) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  // Records the last zones. Command buffers that hold zones or collect() must have finished.
  ~Queue() {
    if (state_ != nullptr) calls_->destroy_queue(state_);
  }

  void rename(std::string_view name) {
    if (state_ != nullptr) calls_->rename_queue(state_, skein_text_of(name));
  }

  // A zone in a command buffer that is submitted once, to this queue. It may lie inside a render
  // pass; with multiview, give the number of views.
  [[nodiscard]] Zone begin(VkCommandBuffer commands, std::string_view name, uint32_t views = 1) {
    return is_recording() ? calls_->begin(state_, commands, skein_text_of(name), views) : Zone{};
  }
  void end(VkCommandBuffer commands, Zone zone) {
    if (zone.pool != VK_NULL_HANDLE) calls_->end(state_, commands, zone);
  }

  // A zone around whatever is submitted between the two. Both submit, and end() collects too.
  [[nodiscard]] Zone begin(std::string_view name) { return begin(VK_NULL_HANDLE, name); }
  void end(Zone zone) { end(VK_NULL_HANDLE, zone); }

  // Call one of these about once a frame. They send finished zones on their way to the trace, and
  // make their queries ready again. The first submits. The second records, outside a render pass,
  // into a command buffer that is then submitted once.
  void collect() { collect(VK_NULL_HANDLE); }
  void collect(VkCommandBuffer commands) {
    if (is_recording()) calls_->collect(state_, commands);
  }
  // For a queue without graphics or compute. The device needs the feature hostQueryReset, and on
  // some drivers this waits for work that has been submitted.
  void collect_on_host() {
    if (is_recording()) calls_->collect_on_host(state_);
  }

 private:
  [[nodiscard]] bool is_recording() const {
#ifdef SKEIN_DISABLE
    return state_ != nullptr;
#else
    return skein_detail_recording() && state_ != nullptr;
#endif
  }

  const skein_vulkan_calls* calls_;
  skein_vulkan_queue* state_;
};

class ScopedZone {
 public:
  ScopedZone(Queue& queue, VkCommandBuffer commands, std::string_view name, uint32_t views = 1)
      : queue_(queue), commands_(commands), zone_(queue.begin(commands, name, views)) {}
  ScopedZone(const ScopedZone&) = delete;
  ScopedZone& operator=(const ScopedZone&) = delete;
  ~ScopedZone() { queue_.end(commands_, zone_); }

 private:
  Queue& queue_;
  VkCommandBuffer commands_;
  Zone zone_;
};

}  // namespace skein::vk

#endif
