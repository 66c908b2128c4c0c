// Places a device's timestamps on the host's CLOCK_MONOTONIC, and says how wrong they can be.
//
// All evidence has one form, the bracket: the counter had some value between two host times. A
// calibration call is a tight bracket, and a submission a loose one. Two brackets limit the
// counter's rate; a bracket and the limits of the rate limit the time of any other value. Nothing
// is averaged, so the error is a bound. It rests on two assumptions:
//
//  - the rate stays within 20 ppm of some constant. Evidence to the contrary is a jump: it is
//    counted, and alignment starts afresh;
//  - until evidence says otherwise, the stated period is right to within 1%.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace skein::clock {

// The counter read `ticks` at some host time in [earliest_ns, latest_ns].
struct Bracket {
  uint64_t ticks = 0;
  int64_t earliest_ns = 0;
  int64_t latest_ns = 0;
};

// The straight line on which the timestamps of one submission are placed.
struct Mapping {
  uint64_t mask = 0;         // the counter's valid bits; 0 in a mapping of nothing
  uint64_t first_ticks = 0;  // these two go on counting where the counter wraps
  uint64_t last_ticks = 0;
  int64_t first_ns = 0;
  int64_t last_ns = 0;
  int64_t error_ns = 0;

  // The host time of one of the timestamps that this was made from.
  [[nodiscard]] int64_t operator()(uint64_t ticks) const;
};

// Not thread-safe. Memory and the cost of a call are constant.
class DeviceClock {
 public:
  DeviceClock(double stated_period_ns, unsigned valid_bits);

  void observe(const Bracket& bracket);

  // Observes and maps timestamps that were all taken in [earliest_ns, latest_ns]: at least one,
  // roughly in order, spanning less than a wrap. The result lies within that interval, and does
  // not run behind `previous`, the last mapping on the same queue.
  Mapping map(std::span<const uint64_t> timestamps, int64_t earliest_ns, int64_t latest_ns,
              const Mapping& previous);

  // How often the evidence contradicted what came before, since the last call.
  uint64_t take_jumps();

 private:
  struct Interval {
    double low;
    double high;

    [[nodiscard]] bool empty() const { return low > high; }
    [[nodiscard]] double width() const { return high - low; }
    [[nodiscard]] double middle() const { return low + width() / 2; }
    [[nodiscard]] Interval operator&(const Interval& other) const;
  };

  [[nodiscard]] uint64_t unwrap(const Bracket& bracket) const;
  void learn(Bracket bracket);
  void narrow_period(const Bracket& bracket);
  [[nodiscard]] Interval period_allowed_by(const Bracket& bracket) const;
  [[nodiscard]] Interval any_period() const;
  [[nodiscard]] Interval credible_period() const;
  [[nodiscard]] double likely_period() const;
  [[nodiscard]] static Interval time_for(double ticks, Interval period);
  [[nodiscard]] Interval time_of(const Bracket& bracket, Interval period) const;

  double stated_period_;
  uint64_t mask_;
  int64_t resolution_ns_;
  Interval period_;  // nanoseconds a tick, as far as the evidence alone limits them
  // Unwrapped and in order. The last sums up all that is known; the others are what it was at
  // earlier times, and give the period a long baseline.
  std::vector<Bracket> history_;
  uint64_t jumps_ = 0;
};

}  // namespace skein::clock
