// Command buffers that <skein/vulkan.hpp> submits by itself, each reused once its fence has
// signalled.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "capture/vulkan/driver.hpp"

namespace skein::vulkan::zones {

// For whichever thread may use the queue. Failures throw.
class Helpers {
 public:
  Helpers(const Driver& driver, VkQueue queue, uint32_t family);

  void submit(const std::function<void(VkCommandBuffer)>& record);
  // Whether all have finished, or the device is lost, within the time.
  [[nodiscard]] bool wait(uint64_t timeout_ns) const;

 private:
  struct Helper {
    VkCommandBuffer commands;
    std::unique_ptr<OwnedFence> fence;
  };

  Helper take();

  const Driver& driver_;
  VkQueue queue_;
  OwnedCommandPool pool_;
  std::deque<Helper> submitted_;  // oldest first
};

}  // namespace skein::vulkan::zones
