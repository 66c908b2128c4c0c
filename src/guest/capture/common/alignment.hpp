// A device's clock as its queues share it: calibrates it, and tells the trace how good it is.
#pragma once

#include <mutex>
#include <span>

#include "capture/clock/device_clock.hpp"
#include "recorder/source.hpp"

namespace skein::capture {

// Thread-safe.
class Alignment {
 public:
  Alignment(const source::Device& device, clock::DeviceClock clock)
      : device_(device), clock_(std::move(clock)) {}

  // See DeviceClock.
  void observe(const clock::Bracket& bracket);
  clock::Mapping map(std::span<const uint64_t> timestamps, int64_t earliest_ns, int64_t latest_ns,
                     const clock::Mapping& previous);

 private:
  source::Device device_;

  std::mutex mutex_;
  clock::DeviceClock clock_;
  int64_t next_report_ns_ = 0;
  int64_t recent_error_ns_ = 0;  // the largest since the last report
  int64_t worst_error_ns_ = 0;
};

}  // namespace skein::capture
