// A device as <skein/vulkan.hpp> knows it.
#pragma once

#include <skein/vulkan_abi.h>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "capture/vulkan/blocks.hpp"
#include "capture/vulkan/calibrated_clock.hpp"

namespace skein::vulkan::zones {

struct Context {
  explicit Context(const skein_vulkan_device& given);

  const Driver driver;
  std::vector<VkQueueFamilyProperties> families;
  std::string name;
  source::Device source{};
  std::optional<CalibratedClock> own_clock;
  CalibratedClock* clock = nullptr;  // the layer's, if that is recording too
  QueryBlocks queries{driver};
  ResultBlocks results{driver};
  // The device may still be using its objects, so they must never be destroyed.
  std::atomic<bool> is_in_use = false;
};

}  // namespace skein::vulkan::zones
