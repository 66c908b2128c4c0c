// Choosing what to keep.
#include <gmock/gmock.h>

#include <filesystem>

#include "collector/schedule.hpp"
#include "live/categories.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Nanos ms = 1'000'000;

TEST(Schedule, PhasesFollowDelayDurationAndPeriod) {
  const auto phase = [](Nanos elapsed, Nanos duration, Nanos period) {
    const collector::Phase found = collector::phase_at(elapsed, 10, duration, period);
    return std::pair(found.records, found.until);
  };
  EXPECT_EQ(phase(9, 0, 0), std::pair(false, 10L));
  EXPECT_EQ(phase(10, 0, 0), std::pair(true, INT64_MAX));
  EXPECT_EQ(phase(14, 5, 0), std::pair(true, 15L));
  EXPECT_EQ(phase(15, 5, 0), std::pair(false, INT64_MAX));
  EXPECT_EQ(phase(15, 5, 20), std::pair(false, 30L));
  EXPECT_EQ(phase(70, 5, 20), std::pair(true, 75L));
}

TEST(Windows, EventsFallInTheWindowsAndPausesFillTheRest) {
  const Trace trace = record(scripted({"repeat 1000 spin 1, sleep 1"}),
                             {"--delay", "200ms", "--duration", "100ms", "--period", "300ms"})
                          .trace;
  std::vector<Gap> pauses = trace.events.gaps;
  ASSERT_GE(pauses.size(), 3);
  EXPECT_EQ(pauses[0].start, trace.catalog.info.start);
  EXPECT_GE(pauses[0].duration, 200 * ms);
  EXPECT_GE(pauses[1].start - trace.catalog.info.start, 300 * ms);
  EXPECT_GE(pauses[1].end() - trace.catalog.info.start, 500 * ms);
  EXPECT_THAT(trace.zones.size(), testing::AllOf(testing::Gt(0), testing::Lt(1000)));
  // A thread may be held up between seeing that the session records and reading the clock.
  size_t strays = 0;
  for (const ZoneRow& zone : trace.zones) {
    for (const Gap& pause : pauses)
      strays += zone.start > pause.start && zone.start < pause.end() ? 1 : 0;
  }
  EXPECT_LE(strays, pauses.size());
}

TEST(Windows, AfterAPausedStartTheDurationCountsFromTheResume) {
  const Trace trace =
      record(scripted({"sleep 700", "resume", "zones inside 1", "sleep 1500", "zones after 1"}),
             {"--paused", "--duration", "500ms"})
          .trace;
  EXPECT_THAT(outline(trace), ElementsAre("inside"));
}

TEST(Windows, TheSummaryNamesWhatKeptAllEventsOut) {
  EXPECT_THAT(record(scripted({"spin 1"}), {"--paused"}).outcome.err,
              testing::HasSubstr("No events: none came while recording was on"));
  EXPECT_THAT(record(scripted({"spin 1"}), {"--categories", "absent", "--no-sample"}).outcome.err,
              testing::HasSubstr("No events: none was in the --categories"));
}

TEST(Windows, PauseAndResumeByApiKeepWholeZones) {
  const Trace trace =
      record(scripted({"begin kept", "pause", "spin 5", "mark lost", "end kept", "begin lost",
                       "fork spin 1", "resume", "spin 1", "end lost", "pause", "sleep 2"}))
          .trace;
  EXPECT_THAT(outline(trace), ElementsAre("kept", "spin"));
  EXPECT_THAT(trace.events.marks, IsEmpty());
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"paused", 2}}));
}

TEST(Windows, CtlPausesResumesAndStops) {
  Puppet puppet({"--paused"});
  puppet.perform({"zones before 1"});
  EXPECT_EQ(puppet.control("resume").status, 0);
  puppet.perform({"zones first 1"});
  EXPECT_EQ(puppet.control("pause").status, 0);
  puppet.perform({"zones between 1", "resume", "begin second"});
  EXPECT_EQ(puppet.control("stop").status, 0);
  EXPECT_EQ(live_folder_of(puppet.path()), "");

  puppet.perform({"end second", "spin 2000000"});
  EXPECT_THAT(outline(load_trace(puppet.path())), ElementsAre("first", "second..."));
  const Outcome refused = puppet.control("pause");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, testing::HasSubstr("is not being recorded"));
  EXPECT_EQ(puppet.finish().status, 0);
}

TEST(Windows, GpuWorkIsKeptIfItWasLaunchedOrRanInTheWindow) {
  const Trace trace =
      record(scripted({"begin inside", "end inside", "pause", "begin outside", "end outside",
                       "kernel late inside", "kernel unwanted outside", "resume",
                       "kernel stray outside"}))
          .trace;
  ASSERT_EQ(trace.events.gpu_ops.size(), 2);
  EXPECT_EQ(trace.events.gpu_ops[0].name, "late");
  EXPECT_EQ(trace.events.gpu_ops[0].launch.kind, AnchorKind::zone);
  EXPECT_EQ(trace.events.gpu_ops[1].name, "stray");
  EXPECT_EQ(describe(trace.events.gpu_ops[1].args), "launch_not_recorded=true");
  EXPECT_EQ(trace.count_of("launch_not_recorded"), 1);
}

TEST(Windows, APauseIsNotIdleTime) {
  const Scratch scratch;
  run(recording(scratch / "t.skein",
                scripted({"kernel a -", "pause", "sleep 100", "resume", "kernel b -"})));
  const questions::Report report = report_of(scratch / "t.skein");
  EXPECT_EQ(report.devices.at(0).unknown, report.gaps.at(0).gap.duration);
  EXPECT_GE(report.devices.at(0).unknown, 100 * ms);
}

TEST(Categories, PatternsIncludeAndExclude) {
  EXPECT_TRUE(live::category_passes("", "any"));
  EXPECT_TRUE(live::category_passes("io,render*", "render.shadow"));
  EXPECT_FALSE(live::category_passes("io,render", "render.shadow"));
  EXPECT_FALSE(live::category_passes("io", ""));
  EXPECT_TRUE(live::category_passes("-io", ""));
  EXPECT_FALSE(live::category_passes("*,-io", "io"));
}

TEST(Categories, WhatIsLeftOutGivesItsChildrenToItsParent) {
  const auto kept = [](const std::string& filter) {
    return outline(record(scripted({"categories"}), {"--categories=" + filter}).trace);
  };
  EXPECT_THAT(kept("render*"), ElementsAre("draw", "  shadows"));
  EXPECT_THAT(kept("-render.shadow, -io"), ElementsAre("draw", "  plain"));
}

TEST(SizeCap, TheRestIsCountedInsteadOfStored) {
  const TallyFile tally;
  const Scratch scratch;
  const std::string path = scratch / "t.skein";
  const Outcome outcome =
      run(recording(path, scripted({"tally " + tally.path() + " 2 500000", "say done", "exit 3"}),
                    {"--max-size", "400K"}));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "done\n");
  EXPECT_LE(std::filesystem::file_size(path), 400 << 10);
  const questions::Report report = report_of(path);
  EXPECT_GT(report.totals.zones, 0);
  EXPECT_GT(report.totals.dropped, 0);
  EXPECT_THAT(tally.disagreements(report), IsEmpty());
  EXPECT_EQ(finding_counts(report.findings)["not_stored"], 1);
  EXPECT_EQ(report.processes.at(0).status, 3);
}

}  // namespace
}  // namespace skein::test
