// Everything that the layer can fail to record, and how the trace is told.
#pragma once

#include <array>
#include <cstdint>
#include <exception>

namespace skein::vulkan {

// Why an operation that the program submitted has no times.
enum class Untimed : uint8_t {
  no_timestamps,
  transfer_queue,
  protected_work,
  device_group,
  unknown_submit_structure,
  shared_between_queues,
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

void report_clock_jumps(uint64_t count);
// The program enabled an extension whose commands the layer does not see.
void report_unseen_work(const char* extension);
void report_failure();

// Runs the layer's own work, which throws when the host or the device is out of memory. The
// program never sees that: it is counted, and the result is false.
bool guarded(auto&& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    report_failure();
    return false;
  }
}

}  // namespace skein::vulkan
