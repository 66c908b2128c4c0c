// A device's clock as its queues share it: calibrates it, and tells the trace how good it is.
#pragma once

#include <mutex>
#include <span>

#include "capture/clock/device_clock.hpp"
#include "capture/vulkan/driver.hpp"
#include "recorder/source.hpp"

namespace skein::vulkan {

// Thread-safe. After construction only collectors use it, so its lock never holds up the program.
class Alignment {
 public:
  // `read_clock` is null on a device without calibrated timestamps.
  Alignment(const Driver& driver, const source::Device& device,
            PFN_vkGetCalibratedTimestampsEXT read_clock, clock::DeviceClock clock);

  void calibrate();

  // See DeviceClock::map().
  clock::Mapping map(std::span<const uint64_t> timestamps, int64_t earliest_ns, int64_t latest_ns,
                     const clock::Mapping& previous);

 private:
  const Driver& driver_;
  source::Device device_;
  PFN_vkGetCalibratedTimestampsEXT read_clock_;

  std::mutex mutex_;
  clock::DeviceClock clock_;
  int64_t next_report_ns_ = 0;
  int64_t recent_error_ns_ = 0;  // the largest since the last report
  int64_t worst_error_ns_ = 0;
};

}  // namespace skein::vulkan
