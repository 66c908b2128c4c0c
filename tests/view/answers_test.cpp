#include <filesystem>

#include "base/error.hpp"
#include "formats/awkward_names.hpp"
#include "formats/sampled_sketch.hpp"
#include "view/export.hpp"
#include "view/support.hpp"

namespace skein::test {
namespace {

using namespace testing;
using nlohmann::json;

class Answers : public Test {
 protected:
  Viewer open(Sketch& sketch, Nanos sql_time = 60'000 * ms) {
    sketch.save(scratch / "t.skein");
    return Viewer(scratch / "t.skein", sql_time);
  }

  static std::string refusal(Viewer& viewer, const std::string& name,
                             const Viewer::Parameters& parameters, const std::string& body = "") {
    try {
      return "answered " + viewer.ask(name, parameters, body).dump();
    } catch (const Error& error) {
      return error.what();
    }
  }

  Scratch scratch;
  Simulation program;
};

TEST_F(Answers, AZoneHasItsPlaceItsFiguresAndTheKernelsOfItsChildren) {
  for (const Nanos start : {0, 1000}) {
    program.begin(start, "step");
    program.kernel(start + 50, start + 900, "gemm", program.zone(start + 10, start + 30, "launch"));
    program.end(start + 100 + start / 10);
  }
  Viewer viewer = open(program);
  const json step = viewer.ask("longest", {{"name", "step"}});
  EXPECT_THAT(fields_of(json::array({step}), {"start", "end", "self", "file", "function"}),
              ElementsAre("1000|1200|180|file.cpp|function"));
  EXPECT_THAT(fields_of(json::array({step["statistics"]}), {"count", "total", "min", "max"}),
              ElementsAre("2|300|100|200"));
  EXPECT_THAT(fields_of(step["arrows"], {"kind", "name", "start"}),
              ElementsAre("launches|gemm|1050"));
}

TEST_F(Answers, GapsAndUnfinishedZonesAreMarkedAsSuch) {
  program.zone(0, 10, "done");
  program.parcel().gaps.push_back({1, GapKind::dropped, 10, 20, 7});
  program.begin(30, "open");
  program.mark(90, "last");
  Viewer viewer = open(program);
  EXPECT_EQ(viewer.ask("longest", {{"name", "done"}})["unfinished"], false);
  EXPECT_EQ(viewer.ask("longest", {{"name", "open"}})["unfinished"], true);
  const json gap = viewer.ask("event", {{"lane", viewer.lanes("gaps").at(0)}, {"ordinal", 0}});
  EXPECT_THAT(fields_of(gap["facts"], {"key", "value"}), ElementsAre("events lost|7"));
}

TEST_F(Answers, ACounterKeepsItsExtremesAndItsValueBetweenSamples) {
  program.zone(0, 10'000, "all");
  for (Nanos time = 0; time < 1000; ++time)
    program.parcel().counters.push_back({1, "level", time, time == 500 ? int64_t{-9} : time % 7});
  Viewer viewer = open(program);
  const auto picture = [&](Nanos from, Nanos to) -> std::vector<double> {
    return viewer.ask("picture", {{"from", from}, {"to", to}, {"cells", 2}},
                      std::to_string(viewer.lanes("counter").at(0)))["lanes"][0]["boxes"];
  };
  EXPECT_THAT(picture(0, 10'000), ElementsAre(0, 999, -9, 6, 4, 999, 10'000, 5, 5, 5));
  EXPECT_THAT(picture(5000, 6000), ElementsAre(999, 10'000, 5, 5, 5));
}

TEST_F(Answers, LiveMemoryIsThatOfTheMoment) {
  program.zone(0, 20, "load");
  program.zone(20, 100, "work");
  program.parcel().allocations = {{1, AllocationKind::allocate, "pool", 10, 0, 1, 300},
                                  {1, AllocationKind::allocate, "pool", 30, 0, 2, 40},
                                  {1, AllocationKind::free, "pool", 50, 0, 1}};
  Viewer viewer = open(program);
  const auto live = [&](Nanos time) {
    return Viewer::rows_of(viewer.ask("live", {{"time", time}}));
  };
  EXPECT_THAT(live(5), IsEmpty());
  EXPECT_THAT(live(40), IsSupersetOf({StartsWith("pool|340 B"), StartsWith("load|300 B")}));
  EXPECT_THAT(live(60), AllOf(Contains(StartsWith("work|40 B")), Each(Not(StartsWith("load")))));
}

TEST_F(Answers, LatenciesCountEachRequestAndKeepTheSlowest) {
  Scene scene;
  for (Nanos i = 0; i < 1000; ++i)
    scene.request("model", i * ms, i * ms + 1, (i + (i == 400 ? 90 : 2)) * ms);
  Viewer viewer = open(scene);
  const int64_t track = viewer.ask("trace")["groups"][0]["tracks"][0]["id"];
  const json latencies = viewer.ask("latencies", {{"track", track}});
  EXPECT_EQ(latencies["bins"].front(), 999);
  EXPECT_EQ(latencies["bins"].back(), 1);
  EXPECT_THAT(fields_of(latencies["points"], {"start", "latency"}), Contains("400000000|90000000"));
  EXPECT_THAT(latencies["slowest"][0]["points"], SizeIs(12));
  EXPECT_THAT(fields_of(latencies["slowest"].back()["points"], {"start"}),
              ElementsAre("400000000"));
}

TEST_F(Answers, AStretchOfTimeLeadsToTheEventThatFillsIt) {
  program.begin(0, "outer");
  program.zone(0, 10, "inner");
  program.end(50);
  program.parcel().counters.push_back({1, "level", 20, int64_t{3}});
  Viewer viewer = open(program);
  const auto at = [&](Nanos from, Nanos to) {
    return viewer.ask("spanning", {{"from", from}, {"to", to}});
  };
  EXPECT_EQ(at(0, 10)["name"], "inner");
  EXPECT_EQ(at(20, 20)["value"], 3);
  EXPECT_TRUE(at(0, 11).is_null());
}

TEST_F(Answers, NamesComeBackAsTheyAre) {
  for (const AwkwardName& name : awkward_names()) program.work(name.bytes, 10);
  Viewer viewer = open(program);
  const int64_t lane = viewer.lanes("zones").at(0);
  int64_t ordinal = 0;
  for (const AwkwardName& name : awkward_names())
    EXPECT_EQ(viewer.ask("event", {{"lane", lane}, {"ordinal", ordinal++}})["name"], name.in_json);
  EXPECT_THAT(viewer.ask("picture", {{"from", 0}, {"to", 1000}, {"cells", 1000}})["texts"],
              SizeIs(ordinal));
  EXPECT_THAT(viewer.ask("flame", {{"weight", "zones"}})["boxes"], SizeIs(Gt(ordinal)));
}

TEST_F(Answers, InAnExportedPageBytesDoNotCountAsSamples) {
  program.work("a", 10);
  program.parcel().frames = {{.key = 1, .function = "main"}};
  program.parcel().stacks = {{1, 1}};
  program.parcel().cpu_samples = {{1, 11, "main", 5, 1000, StackId{1}}};
  program.parcel().allocations = {{1, AllocationKind::allocate, "heap", 2, 0, 64, 4096}};
  view::Snapshot trace({{program.saved()}});
  const json answers = json::parse(view::answers_for_export(trace));
  EXPECT_THAT(fields_of(answers.at("flame?weight=samples")["boxes"], {"weight"}),
              AllOf(Each("1"), Not(IsEmpty())));
  EXPECT_THAT(fields_of(answers.at("flame?weight=allocated")["boxes"], {"weight"}),
              Contains("4096"));
}

TEST_F(Answers, AWaitIsNamedForItsReasonAndTellsItsObjectAndStack) {
  Sketch sketch = sampled_sketch();
  Viewer viewer = open(sketch);
  const std::vector<int64_t> lanes = viewer.lanes("waits");
  ASSERT_THAT(lanes, SizeIs(2));
  const json lock = viewer.ask("event", {{"lane", lanes[1]}, {"ordinal", 0}});
  EXPECT_EQ(lock["name"], "lock");
  EXPECT_THAT(fields_of(lock["facts"], {"value"}), ElementsAre("0x7f10", "futex", "11", "true"));
  EXPECT_THAT(fields_of(lock["stack"], {"function", "file", "line"}),
              ElementsAre("parse|parse.cpp|7", "main|main.cpp|5"));
  EXPECT_THAT(fields_of(lock["arrows"], {"kind"}), ElementsAre("ended by"));
  const json preempted = viewer.ask("event", {{"lane", lanes[0]}, {"ordinal", 2}});
  EXPECT_EQ(preempted["name"], "preempted");
  EXPECT_THAT(preempted["stack"], IsEmpty());
  EXPECT_THAT(preempted["facts"], IsEmpty());
}

TEST_F(Answers, AThreadThatOnlyTheKernelTellsOfHasItsLastName) {
  Sketch sketch;
  sketch.parcel().cpu_waits = {{1, 77, "main", 0, 10}, {1, 77, "worker", 10, 10}};
  EXPECT_THAT(fields_of(open(sketch).ask("trace")["groups"][0]["tracks"], {"name", "note"}),
              ElementsAre("worker|77"));
}

TEST_F(Answers, WallTimeAndWaitsAreFlameGraphsHereAndInAnExportedPage) {
  Sketch sketch = sampled_sketch();
  Viewer viewer = open(sketch);
  EXPECT_THAT(fields_of(viewer.ask("trace")["weights"], {"name"}),
              ElementsAre("zones", "samples", "wall", "wait"));
  view::Snapshot trace({{scratch / "t.skein"}});
  const json page = json::parse(view::answers_for_export(trace));
  for (const auto& [weight, total] :
       {std::pair<std::string, int>("samples", 7), {"wall", 162'001}, {"wait", 110'001}}) {
    const json flame = viewer.ask("flame", {{"weight", weight}});
    EXPECT_EQ(flame["boxes"].front()["weight"], total) << weight;
    EXPECT_EQ(page.at("flame?weight=" + weight), flame);
  }
}

TEST_F(Answers, WrongParametersAreRefused) {
  program.work("a", 10);
  Viewer viewer = open(program);
  EXPECT_THAT(refusal(viewer, "picture", {{"from", 5}, {"to", 4}, {"cells", 1}}),
              HasSubstr("'to'"));
  EXPECT_THAT(refusal(viewer, "picture", {{"from", 0}, {"to", 4}, {"cells", 0}}),
              HasSubstr("'cells'"));
  EXPECT_THAT(refusal(viewer, "totals", {{"from", INT64_MIN}, {"to", 4}}), HasSubstr("'from'"));
  EXPECT_THAT(refusal(viewer, "longest", {}, "1 x"), HasSubstr("'lanes'"));
  EXPECT_THAT(refusal(viewer, "flame", {{"weight", "none"}}), HasSubstr("'weight'"));
}

TEST_F(Answers, AQueryCanOnlyReadTheTrace) {
  program.work("a", 10);
  Viewer viewer = open(program);
  EXPECT_THAT(
      Viewer::rows_of(json::array({viewer.ask("sql", {}, "select name, dur_ns from zones")})),
      ElementsAre("a|10"));
  const std::string other = scratch / "other.db";
  for (const std::string& query :
       Words{"attach '" + other + "' as other", "vacuum into '" + other + "'", "create table t(a)",
             "delete from zones", "drop table zones", "pragma temp_store_directory = '/'",
             "select load_extension('" + other + "')", "select readfile('" + other + "')"})
    EXPECT_THAT(refusal(viewer, "sql", {}, query), Not(StartsWith("answered"))) << query;
  EXPECT_FALSE(std::filesystem::exists(other));
}

TEST_F(Answers, AQueryIsBoundedInTimeRowsAndMemory) {
  program.work("a", 10);
  const std::string endless = "with recursive n(i) as (select 1 union all select i + 1 from n) ";
  Viewer patient = open(program);
  const json first = patient.ask("sql", {}, endless + "select i from n");
  EXPECT_THAT(first["rows"], SizeIs(1000));
  EXPECT_EQ(first["more"], true);
  EXPECT_THAT(refusal(patient, "sql", {}, "select zeroblob(1e9)"), HasSubstr("too big"));
  Viewer hasty = open(program, 50 * ms);
  EXPECT_THAT(refusal(hasty, "sql", {}, endless + "select count(*) from n"),
              HasSubstr("out of time"));
}

}  // namespace
}  // namespace skein::test
