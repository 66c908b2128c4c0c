// --from, --to and --within.
#include <gmock/gmock.h>

#include <map>

#include "base/error.hpp"
#include "support/scripted.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::string> spans(const Trace& trace) {
  std::vector<std::string> lines;
  for (const ZoneRow& z : trace.zones) {
    lines.push_back(std::string(z.where.name) + " " + std::to_string(z.start) + "-" +
                    std::to_string(z.end()) + " self " + std::to_string(z.self));
  }
  for (const Mark& mark : trace.events.marks) lines.emplace_back(mark.site.name);
  for (const GpuOp& op : trace.events.gpu_ops) {
    lines.push_back(std::string(op.name) + " " + std::to_string(op.start) + "-" +
                    std::to_string(op.end()));
  }
  return lines;
}

Sketch two_steps() {
  Sketch sketch;
  sketch.begin(0, "main");
  sketch.kernel(20, 45, "upload", sketch.zone(10, 20, "load"));
  sketch.mark(25, "loaded");
  sketch.next_parcel();
  sketch.begin(30, "draw");
  sketch.mark(35, "drawing");
  sketch.next_parcel();
  sketch.kernel(70, 95, "shade", sketch.zone(40, 50, "submit"));
  sketch.end(60);
  sketch.zone(80, 90, "save");
  sketch.end(100);
  sketch.zone(0, 100, "idle", 2);
  return sketch;
}

TEST(Cut, AWindowKeepsTheZonesThatEncloseIt) {
  const Trace trace = two_steps().load({.from = 20, .to = 45});
  EXPECT_THAT(spans(trace),
              ElementsAre("main 20-45 self 10", "idle 20-45 self 25", "draw 30-45 self 10",
                          "submit 40-45 self 5", "loaded", "drawing", "upload 20-45"));
  EXPECT_EQ(trace.catalog.info.end - trace.catalog.info.start, 25);
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"launch_not_recorded", 1}}));
}

TEST(Cut, WithinKeepsAncestorsContentsAndLaunchedWork) {
  const Trace trace = two_steps().load({.within = "draw"});
  EXPECT_THAT(spans(trace), ElementsAre("main 0-100 self 50", "draw 30-60 self 20",
                                        "submit 40-50 self 10", "drawing", "shade 70-95"));
  EXPECT_THAT(trace.finding_lines(), testing::IsEmpty());
}

TEST(Cut, AFoldedNameStandsForEveryNumber) {
  const Trace whole = random_sketch(1).load();
  const Trace part = random_sketch(1).load({.within = "zone N"});
  for (const char* name : {"zone 2", "zone 3"}) {
    EXPECT_THAT(whole.zones_named(name), testing::Not(testing::IsEmpty()));
    EXPECT_EQ(part.zones_named(name).size(), whole.zones_named(name).size());
  }
}

TEST(Cut, SelectionsThatMatchNothingAreErrors) {
  EXPECT_THAT([] { two_steps().load({.within = "drew"}); },
              ThrowsMessage<Error>(HasSubstr("no zone is called 'drew'")));
  EXPECT_THAT([] { two_steps().load({.from = 101}); },
              ThrowsMessage<Error>(HasSubstr("it lasts 100 ns")));
  EXPECT_THAT([] { two_steps().load({.from = 50, .to = 50}); },
              ThrowsMessage<Error>(HasSubstr("not after")));
}

TEST(Cut, TwoHalvesAddUpToTheWhole) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Trace whole = random_sketch(seed).load();
    // On the edge of a zone, where mistakes would be.
    const Nanos middle = whole.zones[whole.zones.size() / 2].start;
    std::map<EventId, std::pair<Nanos, Nanos>> rest;
    for (const ZoneRow& zone : whole.zones) rest[zone.id] = {zone.duration, zone.self};
    size_t marks = 0;
    for (const timeline::Selection& half :
         {timeline::Selection{.to = middle}, timeline::Selection{.from = middle}}) {
      const Trace part = random_sketch(seed).load(half);
      for (const ZoneRow& zone : part.zones) {
        rest.at(zone.id).first -= zone.duration;
        rest.at(zone.id).second -= zone.self;
      }
      marks += part.events.marks.size();
    }
    for (const auto& [id, left] : rest)
      ASSERT_EQ(left, std::pair(0L, 0L)) << "seed " << seed << ", zone " << id;
    EXPECT_EQ(marks, whole.events.marks.size());
  }
}

TEST(Cut, WithinChangesNoZoneThatItKeeps) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Trace whole = random_sketch(seed).load();
    const Trace part = random_sketch(seed).load({.within = "zone 3"});
    EXPECT_EQ(part.zones_named("zone 3").size(), whole.zones_named("zone 3").size());
    const std::vector<std::string> all = event_lines(whole);
    const std::vector<std::string> kept = event_lines(part);
    EXPECT_TRUE(std::includes(all.begin(), all.end(), kept.begin(), kept.end())) << "seed " << seed;
    EXPECT_LT(part.zones.size(), whole.zones.size());
  }
}

TEST(Cut, AnExportedCutReadsAsTheCutDid) {
  for (uint32_t seed = 0; seed < 5; ++seed) {
    const Scratch scratch;
    random_sketch(seed).save(scratch / "a.skein");
    ASSERT_EQ(run({skein_path(), "export", scratch / "a.skein", "-o", scratch / "b.skein", "--from",
                   "1ms", "--to", "5ms", "--within", "zone 3"})
                  .status,
              0);
    const Trace direct = load_trace(scratch / "a.skein", {1'000'000, 5'000'000, "zone 3"});
    const Trace exported = load_trace(scratch / "b.skein");
    EXPECT_EQ(event_lines(exported), event_lines(direct)) << "seed " << seed;
    EXPECT_EQ(exported.finding_lines(), direct.finding_lines());
    EXPECT_EQ(exported.catalog.info.start, direct.catalog.info.start);
  }
}

}  // namespace
}  // namespace skein::test
