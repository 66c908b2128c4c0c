#include "collector/clock.hpp"

#include <fstream>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace skein::collector {
namespace {

// Whether the counter runs at one rate, and in step on all cores.
bool cycle_counter_is_sound() {
#if defined(__x86_64__)
  // The kernel checks the cores against each other, and withdraws a counter that fails.
  std::ifstream sources("/sys/devices/system/clocksource/clocksource0/available_clocksource");
  if (sources) {
    for (std::string name; sources >> name;) {
      if (name == "tsc") return true;
    }
    return false;
  }
  constexpr unsigned power_management_leaf = 0x8000'0007;
  constexpr unsigned invariant_counter = 1U << 8;
  unsigned unused = 0;
  unsigned features = 0;
  return __get_cpuid(power_management_leaf, &unused, &unused, &unused, &features) != 0 &&
         (features & invariant_counter) != 0;
#else
  return true;  // the architecture promises it
#endif
}

}  // namespace

SessionClock::SessionClock(bool force_system_clock)
    : source_(force_system_clock || !cycle_counter_is_sound() ? live::TickSource::monotonic
                                                              : live::TickSource::cycle_counter),
      first_(read_both()),
      latest_(first_) {}

store::TickMap SessionClock::advance() {
  // Over less than this, the error of a reading would show in the rate.
  constexpr Nanos shortest_stretch = 20'000;
  const Point previous = latest_;
  do {
    latest_ = read_both();
  } while (latest_.ns - previous.ns < shortest_stretch);
  return {{previous.ticks, previous.ns, rate(previous, latest_)}, rate(first_, latest_)};
}

void SessionClock::publish(live::Header& header) const {
  const uint32_t spare = (header.calibration_index + 1) % 2;
  header.calibrations[spare] = {latest_.ticks, latest_.ns, rate(first_, latest_)};
  header.calibration_index = spare;
}

// The closest of a few tries, since any one may be interrupted.
SessionClock::Point SessionClock::read_both() const {
  if (source_ == live::TickSource::monotonic) {
    const Nanos now = live::monotonic_ns();
    return {static_cast<uint64_t>(now), now};
  }
  Point best{};
  uint64_t narrowest = UINT64_MAX;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const uint64_t before = live::cycle_counter();
    const Nanos now = live::monotonic_ns();
    const uint64_t width = live::cycle_counter() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    best = {before + width / 2, now};
  }
  return best;
}

double SessionClock::rate(Point from, Point to) {
  return static_cast<double>(to.ns - from.ns) /
         static_cast<double>(std::max<uint64_t>(to.ticks - from.ticks, 1));
}

}  // namespace skein::collector
