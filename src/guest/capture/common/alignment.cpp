#include "capture/common/alignment.hpp"

#include <algorithm>
#include <utility>

namespace skein::capture {
namespace {

constexpr int64_t report_interval_ns = 100'000'000;

}  // namespace

void Alignment::observe(const clock::Bracket& bracket) {
  const std::scoped_lock lock(mutex_);
  clock_.observe(bracket);
}

clock::Mapping Alignment::map(std::span<const uint64_t> timestamps, int64_t earliest_ns,
                              int64_t latest_ns, const clock::Mapping& previous) {
  const std::scoped_lock lock(mutex_);
  const clock::Mapping mapping = clock_.map(timestamps, earliest_ns, latest_ns, previous);
  skein_source_finding("gpu_clock_jump", clock_.take_jumps(),
                       "A device's clock jumped or changed its rate against the host's, as after "
                       "a suspend. Times just before may be off by more than the bound.");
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

}  // namespace skein::capture
