#include "capture/clock/device_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace skein::clock {
namespace {

// How far the rate may stray: a crystal warms up, and NTP steers the host's clock.
constexpr double wander = 20e-6;
constexpr double stated_period_tolerance = 0.01;
// A mapping that must start late, to stay behind its predecessor, catches up at this rate.
constexpr double slew = 0.001;
// Some counters claim a period of 1 ns and advance in steps of up to this.
constexpr int64_t coarsest_step_ns = 1024;

constexpr size_t history_size = 32;
constexpr int64_t history_spacing_ns = 100'000'000;

// Signed, and exact where the values themselves would not fit a double.
double ticks_between(uint64_t from, uint64_t to) {
  return static_cast<double>(static_cast<int64_t>(to - from));
}

double width_of(const Bracket& bracket) {
  return static_cast<double>(bracket.latest_ns - bracket.earliest_ns);
}

int64_t middle_of(const Bracket& bracket) {
  return bracket.earliest_ns + (bracket.latest_ns - bracket.earliest_ns) / 2;
}

// The least and the greatest of timestamps that may wrap, as offsets from the first in the list.
std::pair<int64_t, int64_t> extent_of(std::span<const uint64_t> timestamps, uint64_t mask) {
  const uint64_t lookback = mask / 16;  // an offset this close to a whole wrap is a step back
  int64_t least = 0;
  int64_t greatest = 0;
  for (const uint64_t ticks : timestamps) {
    const auto offset =
        static_cast<int64_t>(((ticks - timestamps[0] + lookback) & mask) - lookback);
    least = std::min(least, offset);
    greatest = std::max(greatest, offset);
  }
  return {least, greatest};
}

}  // namespace

int64_t Mapping::operator()(uint64_t ticks) const {
  if (first_ticks == last_ticks) return first_ns;
  const double part = static_cast<double>((ticks - first_ticks) & mask) /
                      static_cast<double>(last_ticks - first_ticks);
  return first_ns + std::llround(part * static_cast<double>(last_ns - first_ns));
}

DeviceClock::Interval DeviceClock::Interval::operator&(const Interval& other) const {
  return {std::max(low, other.low), std::min(high, other.high)};
}

DeviceClock::DeviceClock(double stated_period_ns, unsigned valid_bits)
    : stated_period_(stated_period_ns > 0 ? stated_period_ns : 1),
      mask_(valid_bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << valid_bits) - 1),
      resolution_ns_(coarsest_step_ns + std::llround(stated_period_)),
      period_(any_period()) {
  history_.reserve(history_size + 1);
}

void DeviceClock::observe(const Bracket& bracket) {
  learn({unwrap(bracket), bracket.earliest_ns, bracket.latest_ns});
}

Mapping DeviceClock::map(std::span<const uint64_t> timestamps, int64_t earliest_ns,
                         int64_t latest_ns, const Mapping& previous) {
  // Work may wait for longer than a wrap before it starts, but its end is seen promptly.
  const auto [least, greatest] = extent_of(timestamps, mask_);
  const Bracket last{unwrap({timestamps[0] + greatest, earliest_ns, latest_ns}), earliest_ns,
                     latest_ns};
  const Bracket first{last.ticks - (greatest - least), earliest_ns, latest_ns};
  learn(first);
  learn(last);

  // From here on, times count from earliest_ns.
  const double window = width_of(first);
  const double ticks = ticks_between(first.ticks, last.ticks);
  const auto limits = [&](const Interval& period) {
    const Interval length = time_for(ticks, period);
    const Interval starts = time_of(first, period);
    const Interval ends = time_of(last, period);
    return std::pair(starts & Interval{ends.low - length.high, ends.high - length.low},
                     ends & Interval{starts.low + length.low, starts.high + length.high});
  };

  const double period = likely_period();
  const double length = std::min(ticks * period, window);
  double start = std::clamp(limits({period, period}).first.middle(), 0.0, window - length);
  double end = start + length;
  if (previous.mask != 0 && ticks_between(previous.last_ticks, last.ticks) >= 0) {
    const double overlap = std::max(0.0, ticks_between(first.ticks, previous.last_ticks));
    const auto previous_end = static_cast<double>(previous.last_ns - earliest_ns);
    start = std::min(std::max(start, previous_end - overlap * period * (1 - slew)), window);
    end = std::min(std::max(end, start + length * (1 - slew)), window);
  }

  const auto [starts, ends] = limits(credible_period());
  const double error =
      std::max({start - starts.low, starts.high - start, end - ends.low, ends.high - end});
  return {.mask = mask_,
          .first_ticks = first.ticks,
          .last_ticks = last.ticks,
          .first_ns = earliest_ns + std::llround(start),
          .last_ns = earliest_ns + std::llround(end),
          // Between its ends, the truth may bend away from a straight line.
          .error_ns = std::llround(error + length * wander) + 1};
}

uint64_t DeviceClock::take_jumps() {
  return std::exchange(jumps_, 0);
}

// Of the values that have the bracket's valid bits, the nearest to what the host's clock predicts.
uint64_t DeviceClock::unwrap(const Bracket& bracket) const {
  if (history_.empty() || mask_ == ~uint64_t{0}) return bracket.ticks & mask_;
  const double period = likely_period();
  const double lead_ns = std::min(width_of(bracket) / 2, static_cast<double>(mask_) * period / 4);
  const auto elapsed_ns = static_cast<double>(bracket.latest_ns - middle_of(history_.back()));
  const uint64_t predicted = history_.back().ticks + std::llround((elapsed_ns - lead_ns) / period);
  const uint64_t lowest = predicted - mask_ / 2;
  return lowest + ((bracket.ticks - lowest) & mask_);
}

void DeviceClock::learn(Bracket bracket) {
  bracket.earliest_ns -= resolution_ns_;
  bracket.latest_ns += resolution_ns_;
  narrow_period(bracket);
  if (history_.empty()) {
    history_.push_back(bracket);
    return;
  }

  // Bring the summary up to date, at whichever of the two is later.
  Bracket summary = history_.back();
  history_.push_back(bracket);
  if (ticks_between(summary.ticks, bracket.ticks) > 0) summary = bracket;
  const Interval time = time_of(summary, period_);
  history_.pop_back();
  summary.latest_ns = summary.earliest_ns + std::llround(std::ceil(time.high));
  summary.earliest_ns += std::llround(std::floor(time.low));

  const size_t count = history_.size();
  if (count > 1 &&
      middle_of(history_[count - 1]) - middle_of(history_[count - 2]) < history_spacing_ns) {
    history_.pop_back();
  }
  history_.push_back(summary);
  if (history_.size() > history_size) history_.erase(history_.begin());
}

void DeviceClock::narrow_period(const Bracket& bracket) {
  period_ = period_ & period_allowed_by(bracket);
  if (!period_.empty()) return;
  ++jumps_;
  history_.clear();
  period_ = any_period();
}

DeviceClock::Interval DeviceClock::period_allowed_by(const Bracket& bracket) const {
  Interval allowed = any_period();
  for (const Bracket& known : history_) {
    const bool known_first = ticks_between(known.ticks, bracket.ticks) >= 0;
    const Bracket& before = known_first ? known : bracket;
    const Bracket& after = known_first ? bracket : known;
    const double ticks = ticks_between(before.ticks, after.ticks);
    const auto shortest = static_cast<double>(after.earliest_ns - before.latest_ns);
    const auto longest = static_cast<double>(after.latest_ns - before.earliest_ns);
    if (ticks > 0) {
      allowed = allowed & Interval{shortest / ticks / (1 + wander), longest / ticks / (1 - wander)};
    } else if (shortest > 0 || longest < 0) {
      return {1, 0};  // one value at two times
    }
  }
  return allowed;
}

DeviceClock::Interval DeviceClock::any_period() const {
  return {stated_period_ / 1000, stated_period_ * 1000};
}

DeviceClock::Interval DeviceClock::credible_period() const {
  const Interval agreed = period_ & Interval{stated_period_ * (1 - stated_period_tolerance),
                                             stated_period_ * (1 + stated_period_tolerance)};
  return agreed.empty() ? period_ : agreed;
}

// The measured period once it is sharp; until then the stated one, as far as the evidence allows.
double DeviceClock::likely_period() const {
  if (period_.width() < period_.low * slew) return period_.middle();
  return std::clamp(stated_period_, period_.low, period_.high);
}

DeviceClock::Interval DeviceClock::time_for(double ticks, Interval period) {
  const double fast = ticks * period.low * (1 - wander);
  const double slow = ticks * period.high * (1 + wander);
  return {std::min(fast, slow), std::max(fast, slow)};
}

// What the history adds to a bracket, in nanoseconds from the bracket's start.
DeviceClock::Interval DeviceClock::time_of(const Bracket& bracket, Interval period) const {
  const auto resolution = static_cast<double>(resolution_ns_);
  Interval time{-resolution, width_of(bracket) + resolution};
  for (const Bracket& known : history_) {
    const Interval since = time_for(ticks_between(known.ticks, bracket.ticks), period);
    const auto origin = static_cast<double>(known.earliest_ns - bracket.earliest_ns);
    time = time & Interval{origin + since.low, origin + width_of(known) + since.high};
  }
  return time;
}

}  // namespace skein::clock
