#include "capture/clock/device_clock.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace skein::clock {
namespace {

constexpr int64_t us = 1'000;
constexpr int64_t ms = 1'000'000;
constexpr int64_t second = 1'000'000'000;

struct Counter {
  double stated_period = 1;
  double period = 1;
  unsigned bits = 36;
  uint64_t offset = 0xf'f000'0000;  // 36 bits wrap after a quarter of a second
  uint64_t step = 1;
  double sway = 0;  // the rate swings by this fraction, once in ten minutes

  [[nodiscard]] uint64_t at(int64_t time_ns) const {
    const double radian = 600.0 * second / (2 * M_PI);
    const auto time = static_cast<double>(time_ns);
    const auto ticks =
        static_cast<uint64_t>((time + sway * radian * std::sin(time / radian)) / period);
    return (ticks / step * step + offset) & (~uint64_t{0} >> (64 - bits));
  }
};

// One queue of a device whose true times are known. Every submission is checked against them.
class Simulation {
 public:
  Simulation(const Counter& initial, bool calibrated, uint64_t seed = 1)
      : counter(initial),
        clock(initial.stated_period, initial.bits),
        calibrated_(calibrated),
        random_(seed) {
    calibrate();
  }

  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % static_cast<uint64_t>(high - low + 1));
  }

  void idle(int64_t duration) { now_ += duration; }

  // One call in twenty is preempted, on either side of its reading.
  void calibrate() {
    if (!calibrated_) return;
    Bracket best{0, 0, second};
    for (int attempt = 0; attempt < 3; ++attempt) {
      const auto delay = [&] {
        return between(0, 39) == 0 ? between(0, ms) : between(200, 2 * us);
      };
      const int64_t before = now_;
      now_ += delay();
      const uint64_t ticks = counter.at(now_);
      now_ += delay();
      if (now_ - before < best.latest_ns - best.earliest_ns) best = {ticks, before, now_};
    }
    clock.observe(best);
  }

  // Submits `count` pieces of work at once, which run back to back after `held`.
  void run(int64_t duration, int count = 1, int64_t held = 0) {
    const int64_t submitted = now_;
    int64_t start = now_ + held + between(us, 80 * us);
    for (int i = 0; i < count; ++i, start += duration) {
      now_ = std::max(now_, start + duration + between(5 * us, 150 * us));
      const int64_t seen = now_;
      calibrate();
      check({start, start + duration / 3, start + duration}, submitted, seen);
    }
  }

  void forget_errors() { worst_error = worst_bound = 0; }

  Counter counter;
  DeviceClock clock;
  Mapping last;
  int64_t worst_error = 0;
  int64_t worst_bound = 0;
  int beyond_bound = 0;

 private:
  void check(const std::vector<int64_t>& times, int64_t submitted, int64_t seen) {
    std::vector<uint64_t> ticks(times.size());
    std::ranges::transform(times, ticks.begin(), [&](int64_t time) { return counter.at(time); });
    const Mapping mapping = clock.map(ticks, submitted, seen, last);
    ASSERT_GE(mapping(ticks.front()), std::max(submitted, last.last_ns));
    ASSERT_LE(mapping(ticks.back()), seen);
    for (size_t i = 0; i < times.size(); ++i) {
      const int64_t error = std::abs(mapping(ticks[i]) - times[i]);
      worst_error = std::max(worst_error, error);
      if (error > mapping.error_ns) ++beyond_bound;
    }
    worst_bound = std::max(worst_bound, mapping.error_ns);
    last = mapping;
  }

  bool calibrated_;
  std::mt19937_64 random_;
  int64_t now_ = 0;
};

void run_for_an_hour(Simulation& device) {
  while (device.last.last_ns < 3600 * second && !testing::Test::HasFatalFailure()) {
    device.run(device.between(us, 30 * ms), static_cast<int>(device.between(1, 4)));
    device.idle(device.between(0, 99) == 0 ? device.between(0, 20 * second)
                                           : device.between(0, ms));
  }
}

TEST(DeviceClock, FollowsADriftingWrappingCounterToFiveMicrosecondsForAnHour) {
  for (const double drift : {100e-6, -100e-6}) {
    Simulation device({.period = 1 + drift, .sway = 2e-6}, true, drift > 0 ? 1 : 2);
    run_for_an_hour(device);
    EXPECT_LE(device.worst_error, 5 * us);
    EXPECT_LE(device.worst_bound, 20 * us);
    EXPECT_EQ(device.beyond_bound, 0);
    EXPECT_EQ(device.clock.take_jumps(), 0);
  }
}

TEST(DeviceClock, NeedsOnlySubmissionsWhereThereIsNoCalibration) {
  Simulation device({.period = 1 + 100e-6, .sway = 2e-6}, false);
  run_for_an_hour(device);
  EXPECT_LE(device.worst_error, 150 * us);
  EXPECT_LE(device.worst_bound, 2 * ms);
  EXPECT_EQ(device.beyond_bound, 0);
  EXPECT_EQ(device.clock.take_jumps(), 0);
}

TEST(DeviceClock, MeasuresAPeriodThatWasStatedWrongly) {
  for (const bool calibrated : {true, false}) {
    for (const double period : {52.083, 125.0}) {
      Simulation device({.stated_period = 83.333, .period = period}, calibrated);
      for (int i = 0; i < 500; ++i) device.run(5 * ms);
      device.forget_errors();
      device.beyond_bound = 0;
      for (int i = 0; i < 500; ++i) device.run(5 * ms);
      EXPECT_LE(device.worst_error, calibrated ? 5 * us : 50 * us) << period;
      EXPECT_EQ(device.beyond_bound, 0) << period;
    }
  }
}

TEST(DeviceClock, CountsTheWrapsThatPassWhileIdleOrHeld) {
  for (const bool calibrated : {true, false}) {
    Simulation device({.period = 1 - 100e-6}, calibrated);
    device.run(ms);
    device.idle(1000 * second);
    device.run(ms);
    device.run(ms, 1, 200 * second);
    device.run(50 * second);
    EXPECT_EQ(device.beyond_bound, 0);
    EXPECT_LE(device.worst_error, calibrated ? 5 * us : 10 * ms);
    EXPECT_EQ(device.clock.take_jumps(), 0);
  }
}

TEST(DeviceClock, KeepsPrecisionAtTheTopOfSixtyFourBits) {
  Simulation device({.bits = 64, .offset = ~uint64_t{0} - 50 * ms}, true);
  for (int i = 0; i < 100; ++i) device.run(ms);
  EXPECT_LE(device.worst_error, 5 * us);
  EXPECT_EQ(device.clock.take_jumps(), 0);
}

TEST(DeviceClock, ToleratesACounterThatAdvancesInSteps) {
  Simulation device({.step = 1024}, true);
  for (int i = 0; i < 10'000; ++i) device.run(device.between(0, 20 * us));
  EXPECT_EQ(device.beyond_bound, 0);
  EXPECT_EQ(device.clock.take_jumps(), 0);
}

TEST(DeviceClock, CountsAJumpAndRecovers) {
  for (const int64_t jump : {3 * second, -3 * second}) {
    Simulation device({.bits = 64}, true);
    for (int i = 0; i < 100; ++i) device.run(ms);
    device.counter.offset += jump;
    for (int i = 0; i < 100; ++i) device.run(ms);
    EXPECT_EQ(device.clock.take_jumps(), 1);
    EXPECT_EQ(device.clock.take_jumps(), 0);
    EXPECT_LE(device.worst_error, 5 * us);
    EXPECT_EQ(device.beyond_bound, 0);
  }
}

TEST(DeviceClock, SlewsWhenBetterEvidenceWouldMakeNeighboursOverlap) {
  DeviceClock clock(1, 64);
  const std::vector<uint64_t> first{100 * us, 200 * us};
  const std::vector<uint64_t> next{200 * us, 10 * ms};
  const Mapping before = clock.map(first, 0, ms, {});
  ASSERT_LE(std::abs(before.last_ns - 550 * us), 10);

  clock.observe({11 * ms, 11 * ms, 11 * ms});  // ticks were nanoseconds all along
  const Mapping after = clock.map(next, 0, 11 * ms, before);
  EXPECT_EQ(after.first_ns, before.last_ns);
  EXPECT_LE(std::abs(after.last_ns - after.first_ns - 9800 * us), 10 * us);
  EXPECT_GE(after.error_ns, 350 * us);
}

TEST(DeviceClock, MapsTimestampsThatAreOutOfOrderAcrossAWrap) {
  DeviceClock clock(1, 36);
  const uint64_t wrap = uint64_t{1} << 36;
  const std::vector<uint64_t> ticks{10, wrap - 30, 500, 200};
  const Mapping mapping = clock.map(ticks, 0, ms, {});
  EXPECT_EQ(mapping(wrap - 30), mapping.first_ns);
  EXPECT_EQ(mapping(10), mapping.first_ns + 40);
  EXPECT_EQ(mapping(500), mapping.first_ns + 530);
}

}  // namespace
}  // namespace skein::clock
