#include <gmock/gmock.h>

#include "formats/awkward_names.hpp"
#include "formats/judges.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAreArray;

class PerfettoWriter : public ::testing::Test {
 protected:
  void SetUp() override { REQUIRE_PERFETTO(); }

  std::vector<Rows> ask(const Words& queries, const WriteOptions& options = {}) {
    sketch.save(scratch / "t.skein");
    findings = convert(scratch / "t.skein", scratch / "t.pftrace", "", options);
    PerfettoVerdict verdict = ask_perfetto(scratch / "t.pftrace", queries);
    EXPECT_THAT(verdict.faults, IsEmpty());
    return std::move(verdict.answers);
  }

  Scratch scratch;
  Sketch sketch;
  Findings findings;
};

TEST_F(PerfettoWriter, GivesOverlappingWorkTracksOfItsOwn) {
  const EventId launch = sketch.zone(0, 10, "launch");
  sketch.kernel(20, 60, "a", launch);
  sketch.kernel(40, 80, "b", launch);
  sketch.parcel().async_zones.push_back({sketch.new_id(), 1, {"request"}, 5, 50});
  sketch.parcel().counters.push_back({1, "load", 7, 0.5});
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): each query takes several lines
  const std::vector<Rows> answers = ask(
      {"select slice.name, track.name, parent.name from slice join track on track_id = track.id "
       "join track parent on track.parent_id = parent.id where category glob 'skein.gpu*' order by "
       "ts",
       "select pid, process.name, tid, thread.name from slice join thread_track on track_id = "
       "thread_track.id "
       "join thread using (utid) join process using (upid)",
       "select pid, track.name from slice join process_track track on track_id = track.id join "
       "process using (upid)",
       "select pid, track.name, ts, value from counter join process_counter_track track on "
       "track_id = track.id join process using (upid)",
       "select source.name, target.name from flow join slice source on slice_out = source.id "
       "join slice target on slice_in = target.id order by 2"});
  // NOLINTEND(bugprone-suspicious-missing-comma)
  EXPECT_THAT(answers[0], ElementsAre("a|queue|device (Test)", "b|queue #2|device (Test)"));
  EXPECT_THAT(answers[1], ElementsAre("10|sketch|11|thread"));
  EXPECT_THAT(answers[2], ElementsAre("10|async zones"));
  EXPECT_THAT(answers[3], ElementsAre("10|load|7|0.5"));
  EXPECT_THAT(answers[4], ElementsAre("launch|a", "launch|b"));
}

TEST_F(PerfettoWriter, JoinsTheVeryEventsThatALinkNames) {
  const EventId outer = sketch.begin(0, "outer");
  sketch.zone(0, 5, "inner");
  sketch.end(10);
  const EventId target = sketch.zone(20, 30, "target", 2);
  const EventId mark = sketch.mark(40, "mark");
  sketch.parcel().links = {{outer, target}, {target, mark}, {mark, outer}};
  const std::string query =
      "select source.name, target.name from flow join slice source on slice_out = source.id "
      "join slice target on slice_in = target.id order by 1";
  EXPECT_THAT(ask({query})[0], ElementsAre("outer|target", "target|mark"));
  ASSERT_EQ(findings.all().size(), 1);
  EXPECT_EQ(findings.all()[0].kind, "arrow_not_drawn");
  EXPECT_THAT(ask({query}, {.flows = false})[0], IsEmpty());
}

TEST_F(PerfettoWriter, KeepsArgumentsAndSourceLocations) {
  sketch.zone(0, 1, "placed");
  const std::array<Arg, 4> args = {{{"i", int64_t{-3}}, {"d", 1.5}, {"b", true}, {"s", "text"}}};
  sketch.parcel().marks.push_back({sketch.new_id(), 1, MarkKind::mark, {"mark"}, 5, args});
  EXPECT_THAT(ask({"select key, display_value from slice join args using (arg_set_id) where key "
                   "glob 'debug.*' or key glob 'source.f*' order by key"})[0],
              ElementsAre("debug.b|true", "debug.d|1.5", "debug.i|-3", "debug.s|text",
                          "source.file_name|file.cpp", "source.function_name|function"));
}

TEST_F(PerfettoWriter, KeepsAwkwardNames) {
  Rows expected;
  for (const AwkwardName& name : awkward_names()) {
    sketch.zone(1, 1, name.bytes);
    expected.push_back(name.in_json);
  }
  EXPECT_THAT(ask({"select name from slice"})[0], UnorderedElementsAreArray(expected));
}

TEST_F(PerfettoWriter, StartsInterningAnewWhenNamesNeverRepeat) {
  constexpr int count = 120'000;
  const EventId launch = sketch.begin(0, "outer");
  for (int i = 0; i < count; ++i) {
    sketch.zone(i, i + 1, std::to_string(i));
    if (i % 10'000 == 0) sketch.next_parcel();
  }
  sketch.end(count);
  sketch.kernel(5, 6, "kernel", launch);
  const std::vector<Rows> answers =
      ask({"select count(*) from slice where name = cast(ts as text) and depth = 1",
           "select count(*) from flow"});
  EXPECT_THAT(answers, ElementsAre(Rows{std::to_string(count)}, Rows{"1"}));
}

}  // namespace
}  // namespace skein::test
