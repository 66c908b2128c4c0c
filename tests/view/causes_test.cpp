// The answers that lead from an event to what made it slow or large.
#include <filesystem>
#include <fstream>
#include <numeric>

#include "formats/sampled_sketch.hpp"
#include "view/export.hpp"
#include "view/support.hpp"

namespace skein::test {
namespace {

using namespace testing;
using nlohmann::json;

class Causes : public Test {
 protected:
  Viewer open(Sketch& sketch) {
    sketch.save(scratch / "t.skein");
    return Viewer(scratch / "t.skein");
  }

  // main;a;leaf 10, main;b;leaf 20, main;b;b 5 and main;b 1
  static void add_calls(Sketch& sketch, Nanos leaf_of_a = 10) {
    sketch.begin(0, "main");
    sketch.begin(0, "b");
    sketch.zone(0, 20, "leaf");
    sketch.zone(20, 25, "b");
    sketch.end(26);
    sketch.begin(26, "a");
    sketch.zone(26, 26 + leaf_of_a, "leaf");
    sketch.end(26 + leaf_of_a);
    sketch.end(26 + leaf_of_a);
  }

  Scratch scratch;
  Sketch program;
};

TEST_F(Causes, AFlameGraphIsInvertedOrCutAtAFunctionOrToARange) {
  add_calls(program);
  Viewer viewer = open(program);
  const auto shaped = [&](const char* shape, const char* function = "") {
    return viewer.flames({{"weight", "zones"}, {"shape", shape}, {"function", function}});
  };
  EXPECT_THAT(shaped("inverted"),
              ElementsAre("all 36", "b 6", "b;b 5", "b;b;main 5", "b;main 1", "leaf 30",
                          "leaf;a 10", "leaf;a;main 10", "leaf;b 20", "leaf;b;main 20"));
  EXPECT_THAT(shaped("callers", "b"), ElementsAre("all 26", "b 26", "b;main 26"));
  EXPECT_THAT(shaped("callees", "b"), ElementsAre("all 26", "b 26", "b;b 5", "b;leaf 20"));
  EXPECT_THAT(
      viewer.flames({{"weight", "zones"}, {"from", 24}, {"to", 30}}),
      ElementsAre("all 6", "main 6", "main;a 4", "main;a;leaf 4", "main;b 2", "main;b;b 1"));
}

TEST_F(Causes, AFlameGraphHasTheWeightsOfTheBase) {
  Sketch before;
  add_calls(before, 4);
  before.save(scratch / "base.skein");
  add_calls(program);
  program.save(scratch / "t.skein");
  Viewer viewer({.paths = {scratch / "t.skein"}}, ms,
                {.base = index::Subject{{scratch / "base.skein"}}});
  EXPECT_THAT(viewer.flames({{"weight", "zones"}, {"compared", 1}}),
              IsSupersetOf({"all 36 was 30", "main;a;leaf 10 was 4", "main;b 26 was 26"}));
}

TEST_F(Causes, TheFlameGraphsOfThreadsAddUpToThatOfAll) {
  Sketch sketch = sampled_sketch();
  Viewer viewer = open(sketch);
  const json trace = viewer.ask("trace");
  std::vector<int64_t> weights;
  for (const json& track : trace["groups"][0]["tracks"])
    weights.push_back(viewer.ask(
        "flame",
        {{"weight", "wall"}, {"track", track["id"].get<int64_t>()}})["boxes"][0]["weight"]);
  EXPECT_THAT(weights, Each(Lt(162'001)));
  EXPECT_EQ(std::accumulate(weights.begin(), weights.end(), int64_t{0}), 162'001);
}

TEST_F(Causes, ThePeakHasWhatWasFreedInTheSameNanosecondAndTheEndHasTheLeaks) {
  program.zone(0, 20, "load");
  program.zone(20, 100, "work");
  program.parcel().allocations = {{1, AllocationKind::allocate, "pool", 10, 0, 1, 300},
                                  {1, AllocationKind::allocate, "pool", 30, 0, 2, 40},
                                  {1, AllocationKind::free, "pool", 30, 0, 2},
                                  {1, AllocationKind::allocate, "pool", 60, 0, 3, 7}};
  Viewer viewer = open(program);
  EXPECT_THAT(Viewer::rows_of(viewer.ask("live", {{"at", "peak"}, {"pool", 0}})),
              ElementsAre("pool|340 B|2", "load|300 B|1", "work|40 B|1"));
  EXPECT_THAT(Viewer::rows_of(viewer.ask("live", {{"at", "end"}})),
              ElementsAre("pool|307 B|2", "load|300 B|1", "work|7 B|1"));
  EXPECT_THAT(viewer.flames({{"weight", "allocated"}, {"from", 25}, {"to", 70}}),
              ElementsAre("all 47", "pool 47", "pool;work 47"));

  const json by_zone = viewer.ask("memory")["pools"].at(0)["zone"];
  const std::vector<int> levels = by_zone["levels"];
  EXPECT_THAT(by_zone["names"], ElementsAre("load", "work"));
  ASSERT_THAT(levels, SizeIs(600));
  EXPECT_THAT((std::array{levels[0], levels[300], levels[301], levels[598], levels[599]}),
              ElementsAre(0, 300, 0, 300, 7));
}

TEST_F(Causes, AMomentOfMemoryIsRightBeyondTheFirstBalance) {
  constexpr Nanos blocks = 100'000;
  for (Nanos i = 0; i < blocks + 3; ++i) {
    std::vector<Allocation>& calls = program.parcel().allocations;
    if (i < blocks)
      calls.push_back(
          {1, AllocationKind::allocate, "pool", 2 * i, 0, static_cast<uint64_t>(i + 1), 8});
    if (i >= 3)
      calls.push_back(
          {1, AllocationKind::free, "pool", 2 * i + 1, 0, static_cast<uint64_t>(i - 2)});
    if (i % 10'000 == 0) program.next_parcel();
  }
  Viewer viewer = open(program);
  for (const Nanos time : {100, 131'070, 131'074, 131'076, 190'000}) {
    EXPECT_THAT(Viewer::rows_of(viewer.ask("live", {{"time", time}})), ElementsAre("pool|32 B|4"));
    EXPECT_THAT(Viewer::rows_of(viewer.ask("live", {{"time", time + 1}})),
                ElementsAre("pool|24 B|3"));
  }
}

TEST_F(Causes, TheSourceOfAZoneIsShownOnlyFromASourceFile) {
  const std::array<std::string, 3> paths = {scratch / "a.cpp", scratch / "secret.txt",
                                            scratch / "link.cpp"};
  for (const std::string& path : std::span(paths).first(2))
    std::ofstream(path) << "one\r\ntwo\r\nthree";
  std::filesystem::create_symlink(paths[1], paths[2]);
  for (Nanos time = 0; const std::string& path : paths) {
    ++time;
    program.parcel().marks.push_back({.id = static_cast<EventId>(time),
                                      .thread = 1,
                                      .site = {"m", "", "f", path, 2},
                                      .time = time});
  }
  Viewer viewer = open(program);
  const auto source = [&](int64_t ordinal) {
    return viewer.ask("source", {{"lane", viewer.lanes("marks").at(0)}, {"ordinal", ordinal}});
  };
  EXPECT_THAT(source(0)["lines"], ElementsAre("one", "two", "three"));
  EXPECT_TRUE(source(1).is_null());
  EXPECT_TRUE(source(2).is_null());
}

TEST_F(Causes, TheLongestIsOfThatKindAndLiesMostInTheRange) {
  program.zone(0, 100, "same");
  program.zone(100, 120, "same");
  program.kernel(0, 900, "same", program.zone(130, 140, "launch"));
  Viewer viewer = open(program);
  const auto longest = [&](Nanos from) {
    const json found =
        viewer.ask("longest", {{"name", "same"}, {"role", "zones"}, {"from", from}, {"to", 200}});
    return found.is_null() ? -1 : found["start"].get<int>();
  };
  EXPECT_THAT((std::array{longest(0), longest(95), longest(120)}), ElementsAre(0, 100, -1));
}

TEST_F(Causes, AStoryIsTheSameFromItsOwnStretchAndAnExportHasTheSlowest) {
  Scene scene;
  for (Nanos i = 0; i < 300; ++i) {
    scene.request(i % 2 == 0 ? "even" : "odd", i * ms, i * ms + 1, (i + (i == 201 ? 90 : 2)) * ms);
    if (i % 20 == 0) scene.next_parcel();
  }
  Viewer viewer = open(scene);
  const json slow = viewer.ask("longest", {{"role", "requests"}});
  const std::string key = slow["request"];
  const json story = viewer.ask("request", {{"key", key.substr(key.find(':') + 1)}});
  EXPECT_EQ(story["key"], key);
  EXPECT_EQ(story["track"], viewer.ask("trace")["groups"][0]["tracks"][1]["id"]);
  EXPECT_THAT(story["parts"].dump(), HasSubstr("It took 90.0 ms. The median of 150 is 2.00 ms."));

  view::Snapshot trace({{scratch / "t.skein"}});
  EXPECT_EQ(json::parse(view::answers_for_export(trace)).at("request?key=" + key), story);
}

}  // namespace
}  // namespace skein::test
