#include <string>

#include "scenarios.hpp"

namespace workload {
namespace {

class Labeller {
 public:
  explicit Labeller(const Gpu& gpu) : instance_(gpu.instance) {}

  void begin(VkCommandBuffer on, const char* text) const { call("vkCmdBegin", on, text); }
  void insert(VkCommandBuffer on, const char* text) const { call("vkCmdInsert", on, text); }
  void end(VkCommandBuffer on) const { find<VkCommandBuffer>("vkCmdEnd")(on); }
  void begin(VkQueue on, const char* text) const { call("vkQueueBegin", on, text); }
  void end(VkQueue on) const { find<VkQueue>("vkQueueEnd")(on); }

 private:
  template <class... Args>
  void (*find(const std::string& start) const)(Args...) {
    return reinterpret_cast<void (*)(Args...)>(
        vkGetInstanceProcAddr(instance_, (start + "DebugUtilsLabelEXT").c_str()));
  }

  template <class Handle>
  void call(const char* start, Handle on, const char* text) const {
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, text};
    find<Handle, const VkDebugUtilsLabelEXT*>(start)(on, &label);
  }

  VkInstance instance_;
};

}  // namespace

void labels(Gpu& gpu) {
  const Labeller label(gpu);
  label.begin(gpu.queue, "frame");
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
    label.begin(commands, "shadows");
    gpu.dispatch(commands, 1);
    label.insert(commands, "here");
    label.begin(commands, "near");
    gpu.dispatch(commands, 2);
    label.end(commands);
    label.end(commands);
  })});
  gpu.run({gpu.record([&](VkCommandBuffer commands) {
    gpu.dispatch(commands, 3);
    label.begin(commands, "empty");
    label.end(commands);
  })});
  label.end(gpu.queue);
  gpu.run({gpu.record_dispatch(4)});
}

void labels_in_pass(Gpu& gpu) {
  const Labeller label(gpu);
  for (int round = 0; round < 2; ++round) {
    gpu.run({gpu.record([&](VkCommandBuffer commands) {
      const Pass pass = gpu.make_pass(gpu.make_image(commands));
      const VkRenderPassBeginInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                       nullptr,
                                       pass.handle,
                                       pass.framebuffer,
                                       {{}, Gpu::image_size}};
      vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
      for (int mesh = 0; mesh < 20; ++mesh) {
        label.begin(commands, "mesh");
        label.end(commands);
      }
      vkCmdEndRenderPass(commands);
    })});
  }
}

void unbalanced_labels(Gpu& gpu) {
  const Labeller label(gpu);
  label.end(gpu.queue);
  for (const uint32_t groups : {1, 2}) {
    label.begin(gpu.queue, "graph");
    gpu.run({gpu.record([&](VkCommandBuffer commands) {
      if (groups == 1) label.begin(commands, "two submits");
      gpu.dispatch(commands, groups);
      if (groups == 2) label.end(commands);
    })});
  }
}

}  // namespace workload
