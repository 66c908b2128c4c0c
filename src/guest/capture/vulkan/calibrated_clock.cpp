#include "capture/vulkan/calibrated_clock.hpp"

#include <optional>
#include <utility>

#include "capture/clock/host_clock.hpp"

namespace skein::vulkan {
namespace {

constexpr int attempts = 3;
constexpr int64_t tight_enough_ns = 5'000;

int64_t width_of(const clock::Bracket& bracket) {
  return bracket.latest_ns - bracket.earliest_ns;
}

}  // namespace

CalibratedClock::CalibratedClock(VkDevice handle, const source::Device& device,
                                 PFN_vkGetCalibratedTimestampsEXT reader, clock::DeviceClock clock)
    : Alignment(device, std::move(clock)), read_clock(reader), handle_(handle) {
  calibrate();
}

// Only the device's domain is asked for. Reading the host's clock on either side works whichever
// host domains the driver has, and needs no trust in the deviation that it states.
void CalibratedClock::calibrate() {
  if (read_clock == nullptr) return;
  const VkCalibratedTimestampInfoEXT info{.sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                          .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT};
  std::optional<clock::Bracket> best;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    clock::Bracket bracket{.earliest_ns = clock::host_now_ns()};
    uint64_t deviation = 0;
    if (read_clock(handle_, 1, &info, &bracket.ticks, &deviation) != VK_SUCCESS) break;
    bracket.latest_ns = clock::host_now_ns();
    if (!best || width_of(bracket) < width_of(*best)) best = bracket;
    if (width_of(*best) <= tight_enough_ns) break;
  }
  if (best) observe(*best);
}

}  // namespace skein::vulkan
