// Everything that the layer can fail to record, and how the trace is told.
#pragma once

#include <array>
#include <cstdint>

#include "capture/common/guard.hpp"

namespace skein::vulkan {

using capture::guarded;

// Why an operation that the program submitted has no times.
enum class Untimed : uint8_t {
  not_wanted,  // --gpu-detail submits; no finding
  no_timestamps,
  no_host_reset,
  reused_on_transfer_queue,
  protected_work,
  device_group,
  unknown_submit_structure,
  shared_between_queues,
  other_engine,
  overwritten,
  no_result,
  no_resources,
  device_lost,
};

class UntimedTally {
 public:
  void add(Untimed why, uint64_t operations) { counts_[static_cast<size_t>(why)] += operations; }
  void report() const;

 private:
  std::array<uint64_t, static_cast<size_t>(Untimed::device_lost) + 1> counts_{};
};

void report_unbalanced_label();

}  // namespace skein::vulkan
