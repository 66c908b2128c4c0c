// A Vulkan device's alignment, with the means to calibrate it.
#pragma once

#include "capture/common/alignment.hpp"
#include "capture/vulkan/driver.hpp"

namespace skein::vulkan {

class CalibratedClock : public capture::Alignment {
 public:
  // `reader` is null on a device without calibrated timestamps.
  CalibratedClock(VkDevice handle, const source::Device& device,
                  PFN_vkGetCalibratedTimestampsEXT reader, clock::DeviceClock clock);

  // Call it after work has finished: that puts its timestamps between two calibrations, however
  // long the idle time before it was.
  void calibrate();

  const PFN_vkGetCalibratedTimestampsEXT read_clock;

 private:
  VkDevice handle_;
};

}  // namespace skein::vulkan
