// The parts of the collector that can be tried on a model: the division of a thread's time, a
// cgroup's files, the pace and the counters.
#include <unistd.h>

#include <filesystem>
#include <random>

#include "base/proc_files.hpp"
#include "collector/sampling/hardware_counters.hpp"
#include "collector/sampling/pace.hpp"
#include "collector/sampling/throttling.hpp"
#include "collector/sampling/time_account.hpp"
#include "waits/support.hpp"

namespace skein::test {
namespace {

using namespace testing;
using namespace collector;

using Shares = std::map<std::string, double>;

Shares shares_in(const TimeAccount& account, Nanos end) {
  const auto length = static_cast<double>(end);
  Shares found = {{"running", 100.0 * static_cast<double>(account.ran) / length}};
  Nanos reached = 0;
  for (const TimeAccount::Stretch& stretch : account.stretches) {
    EXPECT_GE(stretch.start, std::exchange(reached, stretch.end));
    std::string name = stretch.blockage ? stretch.blockage->object : "unknown";
    if (name.empty()) name = "runnable";
    found[name] += 100.0 * static_cast<double>(stretch.end - stretch.start) / length;
  }
  EXPECT_LE(reached, end);
  return found;
}

// A thread goes round and round through these phases, each of which lasts about that long. The
// kernel counts as a real one does, and looks come every 1 to 3 ms.
std::pair<Shares, Shares> true_and_found(const std::vector<std::pair<std::string, Nanos>>& round,
                                         uint32_t seed) {
  constexpr Nanos tick = 4 * ms;
  std::mt19937 random(seed);
  const auto about = [&](Nanos time) {
    return std::uniform_int_distribution<Nanos>(time / 2, time * 3 / 2)(random);
  };
  Shares truth;
  TimeAccount account({});
  ThreadTimes times;
  Nanos look = about(2 * ms);
  Nanos start = 0;
  // It ends with a whole round, whose last phase is a wait.
  for (size_t i = 0; start < 4000 * ms || i % round.size() != 0; ++i) {
    const auto& [name, usual] = round[i % round.size()];
    const Nanos end = start + about(usual);
    const auto blockage = std::make_shared<const Blockage>(Blockage{WaitReason::other, name});
    if (name == "running") ++times.turns;
    for (bool is_first = true; look < end; look += about(2 * ms), is_first = false) {
      Look seen = {look, times};
      if (name == "running") seen.times.ran += std::max<Nanos>(look / tick * tick - start, 0);
      if (name == "running" || name == "runnable") {
        account.see_running(seen);
      } else if (is_first) {
        account.see_blocked(seen, blockage);
      } else {
        account.see_still_blocked(seen, blockage);
      }
      if (random() % 500 == 0) account.flush();
    }
    if (name == "running") times.ran += end - start;
    if (name == "runnable") times.delayed += end - start;
    truth[name] += static_cast<double>(end - start);
    start = end;
  }
  account.flush();
  const auto length = static_cast<double>(start);
  for (auto& [name, share] : truth) share *= 100 / length;

  return {truth, shares_in(account, start)};
}

TEST(TimeAccount, FindsTheSharesOfLongAndShortWaitsAndAddsUp) {
  using Round = std::vector<std::pair<std::string, Nanos>>;
  const auto repeated = [](int count, const Round& part, Round rest) {
    while (count-- > 0) rest.insert(rest.end(), part.begin(), part.end());
    return rest;
  };
  const std::vector<Round> rounds = {
      {{"running", 30 * ms}, {"a", 20 * ms}, {"running", 10 * us}, {"b", 20 * ms}},
      {{"running", 3 * ms}, {"a", ms}, {"running", 10 * us}, {"b", 2 * ms}},
      {{"running", 50 * us}, {"a", 100 * us}, {"running", 50 * us}, {"b", 300 * us}},
      {{"running", 2 * ms},
       {"a", 1400 * us},
       {"running", 10 * us},
       {"b", 700 * us},
       {"running", 10 * us},
       {"c", 700 * us}},
      {{"runnable", 80 * ms}, {"running", 200 * ms}, {"a", 100 * ms}},
      repeated(100, {{"running", 300 * us}, {"a", 100 * us}},
               {{"running", 10 * us}, {"b", 40 * ms}}),
  };
  for (size_t i = 0; i < rounds.size(); ++i) {
    for (uint32_t seed = 0; seed < 5; ++seed) {
      auto [truth, found] = true_and_found(rounds[i], seed);
      double sum = 0;
      for (const auto& [name, share] : found) sum += share;
      EXPECT_NEAR(sum, 100, 1) << "round " << i << ", seed " << seed;
      for (const auto& [name, share] : truth)
        EXPECT_NEAR(found[name], share, 3) << name << " in round " << i << ", seed " << seed;
    }
  }
}

TEST(TimeAccount, BlamesACgroupOnlyForAsLongAsItWasHeldBack) {
  TimeAccount account({});
  account.see_blocked({100 * ms, {20 * ms, 80 * ms, 3}, 50 * ms}, std::make_shared<Blockage>());
  account.flush();
  std::map<std::string, Nanos> times;
  for (const TimeAccount::Stretch& each : account.stretches)
    times[each.blockage->object] += each.end - each.start;
  EXPECT_THAT(times, ElementsAre(Pair("", 30 * ms), Pair(cpu_limit_object, 50 * ms)));
}

TEST(Throttling, IsReadWhereTheCgroupHasALimit) {
  const bool has_first_version = kernel_text("/proc/self/cgroup").find("cpu") != std::string::npos;
  const Scratch mount;
  std::filesystem::create_directory(mount / "cpu");
  const auto total_with = [&](const std::string& second_quota, const std::string& first_quota) {
    write_file(mount / "cpu.max", second_quota + " 100000\n");
    write_file(mount / "cpu.stat", "usage_usec 9\nnr_throttled 3\nthrottled_usec 7\n");
    write_file(mount / "cpu/cpu.cfs_quota_us", first_quota + "\n");
    write_file(mount / "cpu/cpu.stat", "nr_throttled 3\nthrottled_time 500\n");
    return Throttling(getpid(), mount.path()).total();
  };
  EXPECT_EQ(total_with("max", "-1"), 0);
  EXPECT_EQ(total_with("50000", "-1"), 7000);
  EXPECT_EQ(total_with("max", "50000"), has_first_version ? 500 : 0);
}

TEST(Pace, ThinsALongRunAndKeepsToItsBudget) {
  constexpr Nanos minute = 60'000 * ms;
  const Pace pace({}, 2);
  EXPECT_EQ(pace.thinning_at(minute / 2), 1);
  EXPECT_EQ(pace.thinning_at(3 * minute), 4);
  EXPECT_EQ(pace.thinning_at(600 * minute), 16);
  EXPECT_EQ(Pace({.samples = {.is_dense = true}}, 2).thinning_at(600 * minute), 1);
  EXPECT_EQ(Pace({.last = minute / 2}, 2).thinning_at(600 * minute), 1);

  const auto mean_interval = [&](Nanos cost, Nanos age, const Activity& activity) {
    Pace fresh({}, 2);
    Nanos sum = 0;
    for (int i = 0; i < 10'000; ++i) sum += fresh.interval_after(cost, age, activity);
    return static_cast<double>(sum) / 10'000 / ms;
  };
  EXPECT_NEAR(mean_interval(us, 0, {1, true}), 2, 0.1);
  EXPECT_NEAR(mean_interval(us, 60 * minute, {1, true}), 32, 1);
  EXPECT_NEAR(mean_interval(us, 60 * minute, {1, true, true}), 2, 0.1);
  EXPECT_NEAR(mean_interval(us, 640 * ms, {}), 20, 1);
  EXPECT_NEAR(mean_interval(100 * us, 0, {2, true}), 10, 0.5);
}

// Few machines for tests have hardware counters, so the kernel's own stand in for them.
TEST(HardwareCounters, GiveWhatWasCountedSinceTheLastReading) {
  REQUIRE_PERF_EVENTS_IF(true);
  HardwareCounters counters(
      gettid(), {PERF_TYPE_SOFTWARE,
                 {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_DUMMY}});
  const std::string touched(size_t{64} << 20, 'x');
  const HardwareCounts first = counters.take();
  EXPECT_EQ(touched.find('y'), std::string::npos);
  EXPECT_THAT(first, ElementsAre(Ge(32), Gt(100 * us), 0));
  EXPECT_LT(counters.take()[0], first[0]);
}

}  // namespace
}  // namespace skein::test
