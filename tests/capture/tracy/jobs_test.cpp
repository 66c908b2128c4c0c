// Fibers, the C macros for locks, and ZoneName, through jobs.c.
#include <map>
#include <set>

#include "capture/support.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

Trace record_jobs(const char* scenario) {
  return record({program_path("tracy_jobs"), scenario}).trace;
}

std::map<std::string, Words> zones_by_track(const Trace& trace) {
  std::map<std::string, Words> tracks;
  for (const ZoneRow& zone : trace.zones) {
    tracks[trace.catalog.threads.at(zone.thread).name].push_back(
        std::string(zone.depth, '>').append(zone.where.name));
  }
  return tracks;
}

TEST(TracyFibers, ZonesNestOnTheFibersTrackThoughItChangesThreads) {
  const Trace trace = record_jobs("move");
  const Words job = {"job", ">wait: queue_lock", ">step"};
  EXPECT_THAT(
      zones_by_track(trace),
      ElementsAre(Pair("first", Words{"schedule", ">running: load", ">running: paint"}),
                  Pair("load", job), Pair("main", Words{"running: paint"}), Pair("paint", job),
                  Pair("second", Words{"running: load", "running: paint"})));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  EXPECT_EQ(trace.events.async_zones.size(), 2);
  std::set<int64_t> tids;
  for (const Thread& thread : trace.catalog.threads) EXPECT_TRUE(tids.insert(thread.tid).second);
}

TEST(TracyFibers, ThoseThatHaveRestedLongestMakeRoom) {
  const Trace trace = record_jobs("churn");
  EXPECT_EQ(trace.zones_named("serve").size(), 17000);
  ASSERT_EQ(trace.zones_named("lasting").size(), 1);
  EXPECT_FALSE(trace.zones_named("lasting")[0].unfinished);
  EXPECT_EQ(trace.count_of("dropped_events"), 0);
}

TEST(TracyFibers, TheReportNamesTheWorkAndNotItsFiber) {
  const Scratch scratch;
  const std::string path = scratch / "jobs.skein";
  run({skein_path(), "record", "--no-sample", "-o", path, "--", program_path("tracy_jobs"),
       "share"});
  EXPECT_THAT(run({skein_path(), "report", path}).out, HasSubstr("is in step"));
}

TEST(TracyFibers, AFiberThatWasNeverLeftIsNotShared) {
  const Trace trace = record_jobs("share");
  EXPECT_EQ(trace.count_of("fiber_in_use"), 1);
  EXPECT_THAT(zones_by_track(trace)["intruder"], ElementsAre("step"));
}

TEST(TracyFibers, AKillLeavesTheZonesOfSuspendedFibers) {
  EXPECT_THAT(zones_by_track(record_jobs("die"))["load"], ElementsAre("job", ">wait: queue_lock"));
}

TEST(TracyLocks, TheCMacrosGiveWaitsAndHolds) {
  const Trace trace = record_jobs("lock");
  EXPECT_EQ(trace.zones_named("wait: queue_lock").size(), 2);
  const auto& holds = trace.events.async_zones;
  ASSERT_EQ(holds.size(), 2);
  EXPECT_EQ(holds[0].site.name, "hold: queue_lock");
  EXPECT_EQ(holds[1].site.name, "hold: textures");
  EXPECT_GE(holds[0].end(), trace.events.marks.at(0).time);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST(TracyZoneName, TotalsGoByTheLastNameGiven) {
  const Scratch scratch;
  const std::string path = scratch / "named.skein";
  ASSERT_EQ(
      run({skein_path(), "record", "-o", path, "--", program_path("tracy_jobs"), "name"}).status,
      0);
  const char* const query = "select name, count(*) from zones group by name order by name";
  EXPECT_THAT(run({skein_path(), "sql", "--csv", "-q", query, path}).out,
              testing::EndsWith("\n\"decode\",50000\n\"level\",1\n\"task\",100000\n"));
  const std::string report = run({skein_path(), "report", path}).out;
  EXPECT_THAT(report, HasSubstr("decode"));
  EXPECT_THAT(report, HasSubstr("level"));
  EXPECT_THAT(report, Not(HasSubstr("early")));
}

}  // namespace
}  // namespace skein::test
