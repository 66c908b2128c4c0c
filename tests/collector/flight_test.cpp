// The flight recorder.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

bool exists(const Puppet& puppet, int number) {
  return std::filesystem::exists(puppet.scratch() / ("trace." + std::to_string(number) + ".skein"));
}

Trace first_snapshot(const Puppet& puppet) {
  EXPECT_TRUE(eventually([&] { return exists(puppet, 1); }));
  return load_trace(puppet.scratch() / "trace.1.skein");
}

void expect_only_benign(const Trace& trace) {
  for (const Finding& finding : trace.findings)
    EXPECT_TRUE(is_benign(finding.kind)) << finding.detail;
}

// Old events, an idle thread, and then enough for the ring to go round.
void run_for_long(Puppet& puppet) {
  puppet.perform({"background name sleeper, in asleep sleep 100000", "begin outer", "async old",
                  "zones old 20000", "sleep 2200", "async-end old", "zones new 3"});
}

void expect_only_the_last_stretch(const Trace& trace) {
  EXPECT_EQ(zone_counts(trace), (Counts{{"asleep", 1}, {"new", 3}, {"outer", 1}}));
  EXPECT_EQ(trace.catalog.threads.at(trace.zones_named("asleep").at(0).thread).name, "sleeper");
  EXPECT_EQ(trace.zones_named("outer").at(0).start, trace.catalog.info.start);
  ASSERT_EQ(trace.events.async_zones.size(), 1);
  EXPECT_EQ(trace.events.async_zones[0].site.name, "old");
  EXPECT_FALSE(trace.events.async_zones[0].unfinished);
  expect_only_benign(trace);
}

TEST(Flight, ASnapshotHasTheLastStretchWithAllItsNames) {
  Puppet puppet({"--last", "500ms", "--no-sample"});
  run_for_long(puppet);
  const Outcome outcome = puppet.control("snapshot");
  ASSERT_EQ(outcome.out, puppet.scratch() / "trace.1.skein\n");
  const Trace snapshot = first_snapshot(puppet);
  expect_only_the_last_stretch(snapshot);
  EXPECT_EQ(snapshot.catalog.info.end - snapshot.catalog.info.start, 500'000'000);
  EXPECT_EQ(snapshot.catalog.info.state, TraceState::closed);
  EXPECT_LT(std::filesystem::file_size(puppet.path()), 10'000);
}

TEST(Flight, TheFileItselfSurvivesAKill) {
  Puppet puppet({"--last", "500ms"});
  run_for_long(puppet);
  kill(-puppet.collector(), SIGKILL);
  puppet.finish();
  expect_only_the_last_stretch(load_trace(puppet.path()));
}

TEST(Flight, TheSizeLimitShortensTheStretch) {
  Puppet puppet({"--last", "1h", "--max-size", "1500K"});
  puppet.perform({"begin outer", "zones old 1"});
  for (int round = 0; round < 40; ++round) {
    puppet.perform({"repeat 20 sites 500, spin 2000", "sleep 20"});
    ASSERT_LT(std::filesystem::file_size(puppet.path()), 1500 << 10);
  }
  puppet.perform({"repeat 60 sites 8000, sleep 10", "zones new 1", "end outer"});
  puppet.finish();
  Counts counts = zone_counts(load_trace(puppet.path()));
  EXPECT_EQ(counts["old"], 0);
  EXPECT_EQ(counts["outer"], 1);
  EXPECT_GT(load_trace(puppet.path()).count_of("stretch_shortened"), 0);
}

TEST(Flight, TheApiWaitsForItsSnapshotAndOldOnesGo) {
  Puppet puppet({"--last", "10s", "--max-snapshots", "2"});
  write_file(puppet.scratch() / "trace.1.skein", "from an earlier run");
  puppet.perform(
      {"zones a 1", "snapshot", "zones b 1", "snapshot", "zones c 1", "snapshot", "zones d 1"});
  EXPECT_EQ(read_file(puppet.scratch() / "trace.1.skein"), "from an earlier run");
  EXPECT_FALSE(exists(puppet, 2));
  EXPECT_THAT(outline(load_trace(puppet.scratch() / "trace.3.skein")), ElementsAre("a", "b"));
  EXPECT_THAT(puppet.finish().err, HasSubstr("trace.4.skein"));
}

TEST(Flight, ASlowZoneSetsOffASnapshotThatHoldsIt) {
  Puppet puppet({"--last", "10s", "--slow-zone", "other=1ns", "--slow-zone", "request=300ms"});
  puppet.perform({"zones request 1000", "in unwatched sleep 350", "sleep 250"});
  EXPECT_FALSE(exists(puppet, 1));
  puppet.perform({"in request in cause sleep 350"});
  const Trace snapshot = first_snapshot(puppet);
  EXPECT_GE(snapshot.zones_named("cause").at(0).duration, 350'000'000);
  EXPECT_THAT(snapshot.finding_lines(), Contains(HasSubstr("zone 'request' took")));
}

TEST(Flight, ASlowAsyncZoneDoesToo) {
  Puppet puppet({"--last", "10s", "--slow-zone", "request=20ms"});
  puppet.perform({"async request", "thread sleep 30, async-end request"});
  EXPECT_THAT(first_snapshot(puppet).finding_lines(), Contains(HasSubstr("zone 'request' took")));
}

TEST(Flight, ASlowFrameDoesToo) {
  Puppet puppet({"--last", "10s", "--slow-frame", "50ms"});
  puppet.perform({"frame", "sleep 60", "frame"});
  EXPECT_THAT(first_snapshot(puppet).finding_lines(), Contains(HasSubstr("frame 'frame' took")));
}

TEST(Flight, ACrashOfAWorkerDoesToo) {
  Puppet puppet({"--last", "10s"});
  puppet.perform({"fork zones fine 1, _exit 0", "sleep 600"});
  EXPECT_FALSE(exists(puppet, 1));
  puppet.perform({"fork in doomed die 11"});
  EXPECT_THAT(outline(first_snapshot(puppet)), ElementsAre("fine", "doomed..."));
}

TEST(Flight, SoDoesAKillOfAProgramWithoutZones) {
  const Scratch scratch;
  const Words program = {"sh", "-c", "kill -KILL $$"};
  EXPECT_EQ(run(recording(scratch / "t.skein", program, {"--last", "10s"})).signal, SIGKILL);
  EXPECT_EQ(load_trace(scratch / "t.1.skein").catalog.processes.begin()->status, SIGKILL);
}

TEST(Flight, ACrashOfTheProgramDoesToo) {
  const Scratch scratch;
  EXPECT_EQ(
      run(recording(scratch / "t.skein", scripted({"in doomed die 6"}), {"--last", "10s"})).signal,
      SIGABRT);
  const Trace snapshot = load_trace(scratch / "t.1.skein");
  EXPECT_THAT(outline(snapshot), ElementsAre("doomed..."));
  EXPECT_EQ(snapshot.catalog.processes.begin()->status, SIGABRT);
}

}  // namespace
}  // namespace skein::test
