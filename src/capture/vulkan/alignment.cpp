#include "capture/vulkan/alignment.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "capture/clock/host_clock.hpp"
#include "capture/vulkan/findings.hpp"

namespace skein::vulkan {
namespace {

constexpr int calibration_attempts = 3;
constexpr int64_t tight_enough_ns = 5'000;
constexpr int64_t report_interval_ns = 100'000'000;

int64_t width_of(const clock::Bracket& bracket) {
  return bracket.latest_ns - bracket.earliest_ns;
}

}  // namespace

Alignment::Alignment(const Driver& driver, const source::Device& device,
                     PFN_vkGetCalibratedTimestampsEXT read_clock, clock::DeviceClock clock)
    : driver_(driver), device_(device), read_clock_(read_clock), clock_(std::move(clock)) {
  calibrate();
}

// Only the device's domain is asked for. Reading the host's clock on either side works whichever
// host domains the driver has, and needs no trust in the deviation that it states.
void Alignment::calibrate() {
  if (read_clock_ == nullptr) return;
  const VkCalibratedTimestampInfoEXT info{.sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                          .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT};
  std::optional<clock::Bracket> best;
  for (int attempt = 0; attempt < calibration_attempts; ++attempt) {
    clock::Bracket bracket{.earliest_ns = clock::host_now_ns()};
    uint64_t deviation = 0;
    if (read_clock_(driver_.device, 1, &info, &bracket.ticks, &deviation) != VK_SUCCESS) break;
    bracket.latest_ns = clock::host_now_ns();
    if (!best || width_of(bracket) < width_of(*best)) best = bracket;
    if (width_of(*best) <= tight_enough_ns) break;
  }
  if (!best) return;
  const std::scoped_lock lock(mutex_);
  clock_.observe(*best);
}

clock::Mapping Alignment::map(std::span<const uint64_t> timestamps, int64_t earliest_ns,
                              int64_t latest_ns, const clock::Mapping& previous) {
  const std::scoped_lock lock(mutex_);
  const clock::Mapping mapping = clock_.map(timestamps, earliest_ns, latest_ns, previous);
  report_clock_jumps(clock_.take_jumps());
  recent_error_ns_ = std::max(recent_error_ns_, mapping.error_ns);
  // A new worst bound goes out at once, so that a trace cut short still covers all of its times.
  if (mapping.error_ns > worst_error_ns_ || mapping.last_ns >= next_report_ns_) {
    skein_source_clock_point(&device_, mapping.last_ticks & mapping.mask, mapping.last_ns,
                             std::exchange(recent_error_ns_, 0));
    worst_error_ns_ = std::max(worst_error_ns_, mapping.error_ns);
    next_report_ns_ = mapping.last_ns + report_interval_ns;
  }
  return mapping;
}

}  // namespace skein::vulkan
