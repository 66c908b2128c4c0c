// What the timeline derives, joins and merges.
#include "timeline/timeline.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "io/formats.hpp"
#include "support/scripted.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;

TEST(Timeline, SelfTimeSubtractsChildrenAcrossBatches) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Trace trace = random_sketch(seed).load();
    std::map<EventId, const ZoneRow*> by_id;
    std::map<EventId, Nanos> in_children;
    for (const ZoneRow& zone : trace.zones) {
      by_id[zone.id] = &zone;
      in_children[zone.parent] += zone.duration;
    }
    for (const ZoneRow& zone : trace.zones) {
      ASSERT_EQ(zone.self, zone.duration - in_children[zone.id]) << "seed " << seed;
      ASSERT_EQ(zone.parent == 0, zone.depth == 0);
      if (zone.parent == 0) continue;
      const ZoneRow& parent = *by_id.at(zone.parent);
      ASSERT_TRUE(parent.thread == zone.thread && parent.depth + 1 == zone.depth &&
                  parent.start <= zone.start && parent.end() >= zone.end());
    }
  }
}

TEST(Timeline, GpuOperationsComeByStartWithTheirLaunches) {
  Sketch sketch;
  const EventId launch = sketch.begin(10, "launch");
  sketch.kernel(50, 60, "second", launch);
  sketch.kernel(5, 8, "too early", launch);
  sketch.next_parcel();
  sketch.end(20);
  sketch.kernel(30, 40, "first", 999);
  const Trace trace = sketch.load();

  const std::vector<GpuOp>& ops = trace.events.gpu_ops;
  ASSERT_EQ(ops.size(), 3);
  EXPECT_THAT((std::array{ops[0].name, ops[1].name, ops[2].name}),
              ElementsAre("too early", "first", "second"));
  EXPECT_EQ(ops[0].start, 5);
  EXPECT_EQ(ops[2].launch.start, 10);
  EXPECT_EQ(ops[2].launch.duration, 10);
  EXPECT_EQ(finding_counts(trace.findings),
            (Counts{{"launch_not_recorded", 1}, {"op_before_launch", 1}}));
}

TEST(Timeline, HalvesAreJoinedInEitherOrder) {
  Sketch sketch;
  sketch.parcel().async_ends = {{1, 70}};
  sketch.parcel().gpu_ranges = {{2, 1, GpuRangeKind::submit, "done", 10, 0, 0, true},
                                {3, 1, GpuRangeKind::submit, "in flight", 40, 0, 0, true}};
  sketch.next_parcel();
  sketch.parcel().async_zones = {{1, 1, {"job"}, 20, 0, true}};
  sketch.parcel().gpu_ranges = {{2, 1, GpuRangeKind::submit, "done", 15, 5}};
  const Trace trace = sketch.load();
  EXPECT_THAT(event_lines(trace, false),
              ElementsAre("async 0 job 20 50 false ", "range 0 0 done 15 5 ",
                          "range 0 0 in flight 40 30 "));
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"unfinished_gpu_work", 1}}));
}

TEST(Timeline, ALinkToNothingIsCounted) {
  Sketch sketch;
  sketch.parcel().links = {{sketch.mark(1, "from"), 999}};
  EXPECT_EQ(finding_counts(sketch.load().findings), (Counts{{"dangling_link", 1}}));
}

Trace merged(Sketch first, Sketch second) {
  const Scratch scratch;
  first.save(scratch / "a.skein");
  second.save(scratch / "b.skein");
  EXPECT_EQ(run({skein_path(), "export", scratch / "a.skein", scratch / "b.skein", "-o",
                 scratch / "both.skein"})
                .status,
            0);
  return load_trace(scratch / "both.skein");
}

TEST(Merge, EveryEventKeepsItsPlaceAndGetsAnIdOfItsOwn) {
  const Trace both = merged(random_sketch(1), random_sketch(2));
  EXPECT_THAT(event_lines(both, false), testing::ContainerEq([] {
                std::vector<std::string> lines = event_lines(random_sketch(1).load(), false) +
                                                 event_lines(random_sketch(2).load(), false);
                std::sort(lines.begin(), lines.end());
                return lines;
              }()));
  std::set<EventId> ids;
  for (const ZoneRow& zone : both.zones) EXPECT_TRUE(ids.insert(zone.id).second);
  EXPECT_EQ(both.catalog.threads.size(), 4);
  EXPECT_EQ(both.catalog.devices.size(), 1);
}

TEST(Merge, TheTimeBetweenTracesIsAGap) {
  Sketch early;
  early.kernel(10, 20, "early");
  Sketch late;
  late.kernel(500, 600, "late");
  late.info.start = 500;
  late.info.windowed = true;
  const Trace both = merged(std::move(early), std::move(late));
  ASSERT_EQ(both.events.gaps.size(), 1);
  EXPECT_EQ(both.events.gaps[0].end(), 500);
}

TEST(Merge, OtherHostsArePlacedByTheWallClock) {
  Sketch here;
  here.info.unix_offset = 1000;
  here.zone(10, 20, "here");
  Sketch there;
  there.info.unix_offset = 1500;
  there.info.host = "other";
  there.zone(10, 20, "there");
  const Trace both = merged(std::move(here), std::move(there));
  EXPECT_EQ(both.zones_named("there").at(0).start, 510);
  EXPECT_EQ(both.catalog.devices.size(), 2);
  EXPECT_EQ(both.count_of("aligned_by_wall_clock"), 1);
}

}  // namespace
}  // namespace skein::test
