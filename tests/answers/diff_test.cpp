#include <random>

#include "answers/support.hpp"
#include "formats/sampled_sketch.hpp"
#include "questions/comparison/figures.hpp"
#include "questions/comparison/statistics.hpp"

namespace skein::test {
namespace {

using namespace testing;

// A frame that holds twelve zones.
questions::Report noisy_run(std::mt19937& random, double slowdown, double noise) {
  questions::Report report;
  for (int i = 0; i < 12; ++i) {
    const double time =
        1e6 * (12 - i) * std::normal_distribution(1.0, noise)(random) * (i == 3 ? slowdown : 1);
    report.zones.push_back({.name = "zone " + std::to_string(i),
                            .count = 1,
                            .total = static_cast<Nanos>(time),
                            .self = static_cast<Nanos>(time)});
    report.info.end += report.zones.back().total;
  }
  report.zones.push_back({.name = "frame", .count = 1, .total = report.info.end});
  return report;
}

questions::Comparison compare(std::mt19937& random, double slowdown, double noise = 0.02) {
  questions::Comparer comparer({.fail_over = 5});
  for (int i = 0; i < 10; ++i) comparer.add(noisy_run(random, i < 5 ? 1 : slowdown, noise), i >= 5);
  return comparer.finish();
}

TEST(Diff, FindsASlowdownInNoiseAndRarelyCriesWolf) {
  std::mt19937 random(9);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  int false_alarms = 0;
  int first = 0;
  int caught = 0;
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    false_alarms += compare(random, 1).fails() ? 1 : 0;
    const questions::Comparison slower = compare(random, 1.1);
    const questions::Change& top = slower.changes[0];
    first += top.name == "zone 3" ? 1 : 0;
    caught += top.fails ? 1 : 0;
    covered += std::abs(top.now - top.base - 0.9e6) <= top.margin.value_or(0) ? 1 : 0;
  }
  RecordProperty("counts",
                 testing::PrintToString(std::tuple(false_alarms, first, caught, covered)));
  EXPECT_LE(false_alarms, 10);
  EXPECT_GE(first, 990);
  EXPECT_GE(caught, 980);
  EXPECT_NEAR(covered, 950, 25);
}

TEST(Diff, MoreNoiseGivesNoMoreFalseAlarms) {
  std::mt19937 random(9);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  for (const double noise : {0.025, 0.03, 0.05, 0.2}) {
    int false_alarms = 0;
    for (int trial = 0; trial < 2000; ++trial)
      false_alarms += compare(random, 1, noise).fails() ? 1 : 0;
    EXPECT_LE(false_alarms, 20) << noise;
  }
}

TEST(Diff, StudentsTIsThatOfTheTables) {
  EXPECT_NEAR(questions::tail_of_t(12.706, 1), 0.025, 1e-5);
  EXPECT_NEAR(questions::tail_of_t(4.303, 2), 0.025, 1e-5);
  EXPECT_NEAR(questions::tail_of_t(3.499, 7), 0.005, 1e-5);
  EXPECT_NEAR(questions::tail_of_t(-2.306, 8), 0.975, 1e-5);
}

class DiffCommand : public Test {
 protected:
  void SetUp() override {
    for (Simulation* side : {&before, &after}) {
      side->begin(0, "frame");
      for (int i = 0; i < 100; ++i)
        side->work("draw", side == &after && i < 2 ? 200 * us : 100 * us);
      side->work(side == &after ? "new |`@all`" : "old", 10 * us);
      side->launch("blur", 50 * us);
      side->end(side->now = side->gpu_free);
      side->parcel().allocations.push_back(
          {1, AllocationKind::allocate, "heap", 1, 0, 8, side == &after ? 300U : 100U});
    }
  }

  Outcome diff(const Words& options) {
    return run(Words{skein_path(), "diff", "--base", before.saved(), "--new", after.saved()} +
               options);
  }

  Simulation before;
  Simulation after;
};

TEST_F(DiffCommand, RanksTheChangeAheadOfWhatHoldsIt) {
  const Rows rows = fields_of(nlohmann::json::parse(diff({"--json"}).out)["changes"],
                              {"kind", "name", "verdict"});
  EXPECT_EQ(rows.at(0), "zone|draw|higher");
  EXPECT_THAT(rows, IsSupersetOf({"zone|frame|higher", "zone|old|missing", "zone|new |`@all`|new",
                                  "gpu|blur|same", "pool|heap|higher"}));
}

TEST_F(DiffCommand, GatesOnTheChosenFigure) {
  EXPECT_EQ(diff({"--fail-over", "5"}).status, 0);
  EXPECT_EQ(diff({"--fail-over", "1%"}).status, 1);
  const Outcome tail = diff({"--fail-over", "5", "--figure", "p99"});
  EXPECT_EQ(tail.status, 1);
  EXPECT_THAT(unwrapped(tail.out), HasSubstr("draw zone 100 us 200 us +100 us +100.0% FAILS"));
  EXPECT_EQ(diff({"--fail-over", "5", "--figure", "p99", "--name", "blur"}).status, 0);
  EXPECT_EQ(diff({"--fail-over", "150", "--figure", "leaked"}).status, 1);
  EXPECT_EQ(diff({"--fail-over", "5", "--name", "misspelt"}).status, 2);
}

TEST_F(DiffCommand, WritesMarkdownAndAFlameGraph) {
  EXPECT_THAT(diff({"--markdown", "--flame", before.scratch / "d.svg"}).out,
              HasSubstr("| ` new \\x7c\\x60@all\\x60 ` | zone |"));
  EXPECT_THAT(read_file(before.scratch / "d.svg"),
              ContainsRegex("draw \\(10.2 ms from 10.0 ms[^\n]*rgb\\(236,221,221\\)"));
}

TEST(Diff, MatchesNamesThatDifferOnlyInASerialNumberOrAnAddress) {
  Simulation before;
  Simulation after;
  for (const char* name : {"Step#9", "Step#10", "at 0x7f00aa11bb22>", "layer 1"})
    before.work(name, ms);
  for (const char* name : {"Step#2", "at 0x55cc00dd33ee>", "layer 2"}) after.work(name, ms);
  const Outcome outcome = run({skein_path(), "diff", "--base", before.saved(), "--new",
                               after.saved(), "--figure", "p99", "--json"});
  EXPECT_THAT(
      fields_of(nlohmann::json::parse(outcome.out)["changes"], {"name", "verdict"}),
      UnorderedElementsAre("Step#N|same", "at 0xN>|same", "layer 1|missing", "layer 2|new"));
}

TEST(Diff, SaysWhenOnlyTheNoiseLetsTheGatePass) {
  std::array<Simulation, 4> runs;
  const std::array<Nanos, 4> times = {10 * ms, 14 * ms, 20 * ms, 28 * ms};
  for (size_t i = 0; i < runs.size(); ++i) runs[i].work("draw", times[i]);
  const Outcome outcome = run({skein_path(), "diff", "--base", runs[0].saved(), runs[1].saved(),
                               "--new", runs[2].saved(), runs[3].saved(), "--fail-over", "5"});
  EXPECT_THAT(unwrapped(outcome.out),
              HasSubstr("passes: 2 of 2 rows rose by over 5% in total, but noise may explain 2"));
}

TEST(Diff, ShowsTheRowThatFailsTheGateAheadOfLargerGains) {
  Simulation before;
  Simulation after;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    before.work(std::string("gain ") + letter, 10 * ms);
    after.work(std::string("gain ") + letter, 5 * ms);
  }
  before.work("regressed", 10 * ms);
  after.work("regressed", 11 * ms);
  const Outcome outcome = run(
      {skein_path(), "diff", "--base", before.saved(), "--new", after.saved(), "--fail-over", "5"});
  EXPECT_THAT(unwrapped(outcome.out),
              HasSubstr("regressed zone 10.0 ms 11.0 ms +1.00 ms +10.0% FAILS"));
}

// So many samples of 4 ms in each function.
questions::Report sampled_run(const std::map<std::string, int>& samples) {
  questions::Report report;
  report.info.end = 1'000 * ms;
  report.samples.threads.emplace_back();
  for (const auto& [name, count] : samples) {
    const questions::SampleCount own = {static_cast<uint64_t>(count), count * 4 * ms};
    report.samples.functions.push_back({name, "app", own, own});
    report.samples.all += own;
  }
  return report;
}

// 250 samples that fall at random on 20 functions, of which the first has a fifth.
questions::Comparison compare_samples(std::mt19937& random, int runs, double slowdown) {
  questions::Comparer comparer({.figure = "cpu", .fail_over = 5});
  for (int run = 0; run < 2 * runs; ++run) {
    std::vector<double> weights(20, 200.0 / 19);
    weights[0] = run < runs ? 50 : 50 * slowdown;
    std::discrete_distribution<int> pick(weights.begin(), weights.end());
    std::map<std::string, int> samples;
    for (int i = 0; i < 200 + static_cast<int>(weights[0]); ++i)
      ++samples[std::to_string(pick(random))];
    comparer.add(sampled_run(samples), run >= runs);
  }
  return comparer.finish();
}

TEST(Diff, TheChanceOfSamplingRarelyFailsTheGateEvenWithOneRunASide) {
  std::mt19937 random(9);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  for (const int runs : {1, 5}) {
    int false_alarms = 0;
    for (int trial = 0; trial < 600; ++trial)
      false_alarms += compare_samples(random, runs, 1).fails() ? 1 : 0;
    EXPECT_LE(false_alarms, 6) << runs;
  }
  int caught = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const questions::Change top = compare_samples(random, 5, 2).changes.at(0);
    caught += top.name == "0" && top.fails ? 1 : 0;
  }
  EXPECT_GE(caught, 90);
}

TEST(Diff, AFewSamplesAreNoChangeEvenIfTheRunsAgree) {
  questions::Comparer comparer({.name = "f*"});
  for (int run = 0; run < 2; ++run) {
    comparer.add(sampled_run({{"rest", 500}, {"few", 1}}), false);
    comparer.add(sampled_run({{"rest", 500}, {"few", 2}, {"fluke", 1}, {"fresh", 30}}), true);
  }
  Rows rows;
  for (const questions::Change& change : comparer.finish().changes)
    rows.push_back(change.name + " " + std::string(name_of(change.verdict)));
  EXPECT_THAT(rows, UnorderedElementsAre("fresh higher", "few same", "fluke same"));
}

TEST(Diff, WaitsAreComparedByReasonAndFunctionUnlessTheyAreAllIdle) {
  using enum WaitReason;
  questions::Comparer comparer({.figure = "wait"});
  for (const bool is_new : {false, true}) {
    questions::Report report = sampled_run({});
    const auto add = [&](WaitReason reason, const char* function, const char* object, Nanos time,
                         bool is_idle) {
      report.waits.sites.push_back({.reason = reason,
                                    .function = function,
                                    .object = object,
                                    .time = time,
                                    .is_idle = is_idle});
    };
    add(lock, "push", is_new ? "0x10" : "0x20", 30, false);
    add(lock, "push", "0x30", is_new ? 70 : 10, false);
    add(condition, "next_job", "", is_new ? 9'000 : 1'000, true);
    add(network, "fetch", "", 500, !is_new);
    comparer.add(report, is_new);
  }
  Rows rows;
  for (const questions::Change& change : comparer.finish().changes) {
    if (change.kind == "wait")
      rows.push_back(change.name + " " + PrintToString(std::pair(change.base, change.now)));
  }
  EXPECT_THAT(rows, ElementsAre("lock in push (40, 100)", "network in fetch (500, 500)"));
}

// The zone lasts as long on both sides, and its thread waits less and computes more.
class DiffOfThreads : public Test {
 protected:
  void SetUp() override {
    for (const int samples : {0, 100, 400}) {
      Sketch sketch;
      sketch.zone(0, 1'000 * ms, "work");
      add_stacks(sketch.parcel());
      for (Nanos i = 1; i <= samples; ++i)
        sketch.parcel().cpu_samples.push_back({1, 11, "main", i * ms, ms, in_parse});
      if (samples > 0) {
        sketch.parcel().cpu_waits = {{1, 11, "main", samples * ms, (1'000 - samples) * ms, false,
                                      WaitReason::disk, in_parse,
                                      samples == 100 ? "/tmp/a" : "/tmp/b"}};
      }
      sketch.save(scratch / std::to_string(samples));
    }
  }

  Outcome diff(const char* base, const char* now, const Words& options) {
    return run(Words{skein_path(), "diff", "--base", scratch / base, "--new", scratch / now} +
               options);
  }

  Scratch scratch;
};

TEST_F(DiffOfThreads, TheyFollowTheZonesAndAreGatedOnlyOnRequest) {
  const Outcome plain = diff("100", "400", {"--json", "--fail-over", "5"});
  EXPECT_EQ(plain.status, 0);
  EXPECT_THAT(fields_of(nlohmann::json::parse(plain.out)["changes"], {"kind", "name", "verdict"}),
              ElementsAre("trace|(duration)|same", "zone|work|same", "cpu|parse|higher",
                          "wait|disk in parse|lower", "cpu|(all functions)|higher"));
  const Outcome gated = diff("100", "400", {"--figure", "cpu", "--fail-over", "5"});
  EXPECT_EQ(gated.status, 1);
  EXPECT_THAT(unwrapped(gated.out), HasSubstr("parse cpu 100 ms 400 ms +300 ms +300.0%"));
  EXPECT_EQ(diff("100", "400", {"--figure", "wait", "--fail-over", "5"}).status, 0);
  EXPECT_EQ(diff("400", "100", {"--figure", "wait", "--fail-over", "5"}).status, 1);
}

TEST_F(DiffOfThreads, ARunWithoutSamplesIsNotTakenForAnIdleOne) {
  EXPECT_THAT(unwrapped(diff("0", "400", {}).out),
              AllOf(HasSubstr("for lack of samples in 1 run"), Not(HasSubstr("parse"))));
  const Outcome gated = diff("0", "400", {"--figure", "cpu", "--fail-over", "5"});
  EXPECT_EQ(gated.status, 2);
  EXPECT_THAT(gated.err, HasSubstr("every run needs samples"));
}

TEST_F(DiffOfThreads, AFlameGraphMatchesWaitsWhoseObjectsDiffer) {
  diff("100", "400", {"--flame", scratch / "d.svg", "--weight", "wait"});
  EXPECT_THAT(read_file(scratch / "d.svg"), HasSubstr("[disk] (600 ms from 900 ms"));
}

TEST(Diff, ComparesRequests) {
  const Scratch scratch;
  for (const Nanos latency : {10 * ms, 12 * ms}) {
    Scene scene;
    scene.request("bert", 0, ms, latency);
    scene.save(scratch / std::to_string(latency / ms));
  }
  const Outcome outcome = run({skein_path(), "diff", "--base", scratch / "10", "--new",
                               scratch / "12", "--figure", "p99", "--json"});
  EXPECT_THAT(fields_of(nlohmann::json::parse(outcome.out)["changes"], {"kind", "percent"}),
              ElementsAre("request|20"));
}

}  // namespace
}  // namespace skein::test
