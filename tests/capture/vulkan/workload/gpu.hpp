// Just enough Vulkan for the scenarios: one device with a kernel, buffers, images and passes.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <vector>

namespace workload {

// Prints the error and exits with status 1.
void check(VkResult result);

// Orders all earlier commands before all later ones, and before the host's reads.
void barrier(VkCommandBuffer commands);

struct Options {
  uint32_t api_version = VK_API_VERSION_1_3;
  uint32_t queue_count = 1;
  bool resets_on_host = false;
};

struct Image {
  VkImage handle;
  VkImageView view;
};

struct Pass {
  VkRenderPass handle;
  VkFramebuffer framebuffer;
};

using Recorder = std::function<void(VkCommandBuffer)>;
using CommandList = std::vector<VkCommandBuffer>;

// Whatever it makes is destroyed with it.
class Gpu {
 public:
  static constexpr VkDeviceSize buffer_size = 4096;
  static constexpr VkExtent2D image_size{16, 8};
  static constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;

  explicit Gpu(const Options& options = {});
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  VkBuffer make_buffer(void** mapped = nullptr);
  // In the general layout once `commands` has run.
  Image make_image(VkCommandBuffer commands, uint32_t layers = 1,
                   VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT);
  Pass make_pass(const Image& target, uint32_t view_mask = 0);
  VkPipeline make_kernel(uint32_t rounds, const char* shader_name = nullptr);
  VkSemaphore make_timeline();
  void name(VkObjectType type, void* object, const char* text) const;

  [[nodiscard]] VkCommandPool create_pool() const;  // the caller's to destroy
  // With `inheritance`, a secondary command buffer.
  VkCommandBuffer record(const Recorder& recorder, VkCommandBufferUsageFlags usage = 0,
                         const VkCommandBufferInheritanceInfo* inheritance = nullptr) const;

  void bind(VkCommandBuffer commands, VkPipeline pipeline) const;
  // The default kernel, and a barrier.
  void dispatch(VkCommandBuffer commands, uint32_t groups = 1) const;
  [[nodiscard]] VkCommandBuffer record_dispatch(uint32_t groups = 1,
                                                VkCommandBufferUsageFlags usage = 0) const;
  // How many dispatches have really run.
  [[nodiscard]] uint32_t dispatch_count() const { return *static_cast<const uint32_t*>(counter_); }

  // With a `gate`, the work waits until open() is called on it.
  void submit(const CommandList& commands, VkSemaphore gate = VK_NULL_HANDLE,
              VkFence signal = VK_NULL_HANDLE) const;
  void open(VkSemaphore gate) const;
  // Submits with a fence, and waits for it.
  void run(const CommandList& commands) const;

  VkInstance instance{};
  VkPhysicalDevice physical{};
  VkDevice device{};
  VkQueue queue{};
  VkCommandPool pool{};

 private:
  void create_device(const Options& options);
  void create_bindings();
  VkDeviceMemory allocate(const VkMemoryRequirements& needs);

  template <class Handle, class Info>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info);

  VkFence fence_{};
  void* counter_ = nullptr;
  VkPipelineLayout layout_{};
  VkDescriptorSet set_{};
  VkPipeline kernel_{};
  std::vector<std::function<void()>> clean_ups_;
};

}  // namespace workload
