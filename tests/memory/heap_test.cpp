#include "memory/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

Words heap_program(const Words& arguments) {
  return Words{program_path("heap_program")} + arguments;
}

void expect_known_figures(const Profile& profile) {
  EXPECT_EQ(profile.outcome.out, is_sanitized() ? "" : "bad_alloc\n");
  EXPECT_THAT(profile.findings(), IsEmpty());
  const auto use = [&](const char* function) { return text_of(profile.use_of(function)); };
  EXPECT_EQ(use("before_main"),
            "blocks 1, allocated 1001, peak 1001, leaked 1001 in 1, temporary 0");
  EXPECT_EQ(use("after_main"), "blocks 1, allocated 1002, peak 0, leaked 1002 in 1, temporary 0");
  EXPECT_EQ(use("inlined_leak()"),
            "blocks 100, allocated 100000, peak 100000, leaked 100000 in 100, temporary 0");
  EXPECT_EQ(use("reuse"), "blocks 5000, allocated 240000, peak 0, leaked 0 in 0, temporary 5000");
  EXPECT_EQ(use("reach_peak"),
            "blocks 64, allocated 67108864, peak 67108864, leaked 0 in 0, temporary 1");
  EXPECT_EQ(use("grow"), "blocks 100, allocated 5050000, peak 0, leaked 100000 in 1, temporary 99");
  EXPECT_EQ(use("hand_over"),
            "blocks 20000, allocated 40000000, peak 0, leaked 0 in 0, temporary 0");

  // The sizes are powers of two, so their sum tells which were counted, and how often.
  const Counts folded = profile.folded({"--weight", "allocated"});
  uint64_t forms = 0;
  for (const auto& [stack, bytes] : folded)
    forms += stack.ends_with("use_every_form") || stack.ends_with("reallocarray") ? bytes : 0;
  EXPECT_EQ(forms, 1023);
  EXPECT_EQ(weight_with(folded, ""), profile.report.memory.pools.at(0).use.allocated);
}

TEST(Heap, MoreStacksThanTheTreeHoldsKeepTheirInnerFrames) {
  if (is_sanitized()) GTEST_SKIP() << "a million stacks take too long";
  const Profile profile(heap_program({"branching"}), {"--heap"});
  EXPECT_THAT(profile.findings(), ElementsAre(testing::Key("stacks_shortened")));
  EXPECT_EQ(profile.use_of("(stack not stored)").allocated, 0);
  EXPECT_EQ(profile.use_of("inlined_leak()").allocated, 100'000);
}

TEST(Heap, FiguresAreExact) {
  const Profile profile(heap_program({"known"}), {"--heap"});
  expect_known_figures(profile);
  const questions::MemoryUse& all = profile.report.memory.pools.at(0).use;
  EXPECT_EQ(weight_with(profile.folded({"--weight", "peak"}), ""), all.peak);
  EXPECT_EQ(weight_with(profile.folded({"--weight", "leaked"}), ""), all.leaked);
}

TEST(Heap, FiguresAreTheSameOverJemalloc) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer must be the only allocator";
  const Words with_jemalloc = {"env", "LD_PRELOAD=libjemalloc.so.2"};
  REQUIRE_TOOL(run(with_jemalloc + Words{"true"}).err.empty(), "libjemalloc2");
  const Profile profile(heap_program({"known"}), {"--heap"},
                        with_jemalloc + Words{"MALLOC_CONF=stats_print:true"});
  expect_known_figures(profile);
  // Its statistics, first the program's and then the collector's, have a line for each size.
  EXPECT_THAT(
      profile.outcome.err,
      ContainsRegex("\n +2048 +[0-9]+ +[0-9]+ +[0-9]+ +[0-9]+ +[0-9]+ +[0-9]+ +2000[0-9] "));
}

TEST(Heap, AStackGoesThroughASignalsFrame) {
  const Profile profile(heap_program({"known"}), {"--heap"});
  EXPECT_THAT(functions_of(profile.stack_with("leak_in_handler")),
              IsSupersetOf({"raise_signal", "main", "_start"}));
}

TEST(Heap, AForkedChildHasItsOwnFiguresAndMayFreeWhatItInherited) {
  const Profile profile(heap_program({"forked"}), {"--heap"});
  EXPECT_THAT(profile.findings(), IsEmpty());
  ASSERT_THAT(profile.report.memory.pools, SizeIs(2));
  EXPECT_EQ(text_of(profile.report.memory.pools[1].use),
            "blocks 1, allocated 777, peak 777, leaked 777 in 1, temporary 0");
  EXPECT_EQ(profile.use_of("leak_in_child").leaked, 777);
  EXPECT_EQ(profile.use_of("inlined_leak()").leaked, 100'000);
}

TEST(Heap, LibrariesThatWereUnloadedKeepTheirOwnNames) {
  const std::string a = in_build("tests/lib/libheap_plugin_a.so");
  const Profile profile(heap_program({"plugins", a, in_build("tests/lib/libheap_plugin_b.so"), a}),
                        {"--heap"});
  EXPECT_EQ(profile.use_of("leak_in_a").leaked, 2 * 111);
  EXPECT_EQ(profile.use_of("leak_in_b").leaked, 112);
}

TEST(Heap, AKilledProgramLosesNothing) {
  const Profile profile(heap_program({"killed"}), {"--heap"});
  EXPECT_EQ(profile.outcome.signal, SIGKILL);
  EXPECT_EQ(profile.use_of("inlined_leak()").leaked, 100'000);
}

TEST(Heap, SampledFiguresAreWithinFivePercent) {
  const Profile profile(heap_program({"many"}), {"--heap-sample", "4K"});
  EXPECT_THAT(profile.findings(), IsEmpty());
  constexpr double kept = 400'000 * 250.5;
  const auto ratio = [](uint64_t estimate, double truth) {
    return static_cast<double>(estimate) / truth;
  };
  EXPECT_NEAR(ratio(profile.use_of("keep_small").leaked, kept), 1, 0.05);
  EXPECT_NEAR(ratio(profile.use_of("drop_small").allocated, 3 * kept), 1, 0.05);
  EXPECT_EQ(profile.use_of("drop_small").leaked, 0);
  const questions::PoolRow& pool = profile.report.memory.pools.at(0);
  EXPECT_TRUE(pool.is_sampled);
  EXPECT_NEAR(ratio(pool.use.peak, kept), 1, 0.05);
  EXPECT_NEAR(pool.use.blocks / 800'000, 1, 0.05);
  EXPECT_LT(profile.report.totals.allocator_calls, 1'200'000 / 6);
}

TEST(Heap, ASampledBlockIsNotTemporaryForWantOfTheOthers) {
  const Profile profile(heap_program({"in-pairs"}), {"--heap-sample", "4K"});
  EXPECT_NEAR(profile.use_of("make_pair").blocks / 400'000, 1, 0.05);
  EXPECT_NEAR(profile.use_of("make_pair").temporary_blocks / 200'000, 1, 0.05);
}

TEST(Heap, ForkedChildrenSampleApart) {
  const Profile profile(heap_program({"siblings"}), {"--heap-sample", "4K"});
  // Each has an even chance.
  EXPECT_THAT(profile.use_of("keep_small").allocated / 4096, AllOf(Gt(20), Lt(80)));
}

TEST(Heap, AStackThatWasSwitchedByHandIsWalkedAsFarAsItGoes) {
  const Profile profile(heap_program({"switched"}), {"--heap"});
  EXPECT_EQ(profile.outcome.status, 0);
  EXPECT_EQ(profile.use_of("inlined_leak()").leaked, 100'000);
}

TEST(Heap, APluginOfACProgramKeepsItsOwnOperatorNew) {
  const Words command = {program_path("c_host"), in_build("tests/lib/libown_new_plugin.so")};
  const Profile profile(command, {"--heap"});
  EXPECT_EQ(profile.outcome.out, is_sanitized() ? "0\n" : "1\n");  // a sanitizer's comes first
  EXPECT_EQ(profile.use_of("enter").leaked, 333);
}

TEST(Heap, AProgramThatCannotBeFollowedIsAFinding) {
  const Profile profile({program_path("busy_program_static"), "tree"}, {"--heap"});
  EXPECT_EQ(profile.outcome.status, 0);
  EXPECT_THAT(profile.findings(), ElementsAre(Pair("no_heap_calls", 1)));
}

TEST(Heap, WhatIsLiveWhenRecordingStopsHasNotLeaked) {
  const Profile profile({"sh", "-c", "x=$(seq 1000); sleep 1"}, {"--heap", "--duration", "0.5s"});
  // The shell's children have ended by then, or have not begun.
  const auto shell = std::ranges::min(profile.report.memory.pools, {}, &questions::PoolRow::pid);
  const questions::MemoryUse use = shell.use;
  EXPECT_EQ(use.leaked, 0);
  EXPECT_GT(use.live, 0);
  EXPECT_GE(weight_with(profile.folded({"--weight", "live"}), ""), use.live);
}

}  // namespace
}  // namespace skein::test
