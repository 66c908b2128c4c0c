// Answers from stored chapters against those from the lanes alone, and against the exporters.
#include <fmt/format.h>

#include <random>

#include "formats/flame/stacks.hpp"
#include "view/support.hpp"

namespace skein::test {
namespace {

using namespace testing;
using nlohmann::json;

// Nested zones, some of which launch kernels.
class Chaptered : public TestWithParam<uint32_t> {
 protected:
  void fill(Sketch& sketch, int depth, Nanos& time) {
    const std::array names = {"alpha", "beta", "gamma", "delta"};
    for (int left = depth == 0 ? 900 : static_cast<int>(random() % 4); left > 0; --left) {
      time += static_cast<Nanos>(random() % 3);
      if (depth == 3 || random() % 3 == 0) {
        const Nanos start = std::exchange(time, time + 1 + static_cast<Nanos>(random() % 40));
        const EventId launch = sketch.zone(start, time, random() % 300 == 0 ? "rare" : "launch");
        gpu = std::max(gpu, time) + 20;
        if (random() % 2 == 0) sketch.kernel(gpu - 20, gpu, names.at(random() % 4), launch);
        continue;
      }
      sketch.begin(time++, names.at(random() % 4));
      fill(sketch, depth + 1, time);
      sketch.end(time += static_cast<Nanos>(random() % 100 == 0 ? 9000 : 1 + random() % 9));
    }
  }

  std::string saved() {
    Sketch sketch;
    fill(sketch, 0, end);
    sketch.save(scratch / "t.skein");
    return scratch / "t.skein";
  }

  Viewer::Parameters window(Viewer::Parameters more = {}) {
    const auto [from, to] =
        std::minmax({static_cast<Nanos>(random()) % end, static_cast<Nanos>(random()) % end});
    more.insert({{"from", from}, {"to", to}});
    return more;
  }

  Scratch scratch;
  std::mt19937 random{GetParam()};
  Nanos end = 0;
  Nanos gpu = 0;
  Viewer plain{saved()};
  Viewer chaptered{
      {.paths = {scratch / "t.skein"}, .uses_cache = false}, ms, {.least_chapter = 200}};
};

TEST_P(Chaptered, TotalsFlamesAndTheLongestAreTheSameInAnyWindow) {
  for (int i = 0; i < 20; ++i) {
    const Viewer::Parameters range = window();
    EXPECT_EQ(Viewer::rows_of(chaptered.ask("totals", range)),
              Viewer::rows_of(plain.ask("totals", range)));
    for (const char* weight : {"zones", "kernels"}) {
      const Viewer::Parameters graph = window({{"weight", weight}});
      EXPECT_EQ(chaptered.flames(graph), plain.flames(graph));
    }
    const Viewer::Parameters wish = window({{"name", "beta"}, {"role", "zones"}});
    const auto time_inside = [&](Viewer& viewer) -> Nanos {
      const json found = viewer.ask("longest", wish);
      if (found.is_null()) return -1;
      return std::min<Nanos>(found["end"].get<Nanos>(), std::get<int64_t>(wish.at("to"))) -
             std::max<Nanos>(found["start"].get<Nanos>(), std::get<int64_t>(wish.at("from")));
    };
    EXPECT_EQ(time_inside(chaptered), time_inside(plain));
  }
}

TEST_P(Chaptered, AWholeFlameGraphIsThatOfTheExport) {
  const Trace trace = load_trace(scratch / "t.skein");
  for (const auto& [name, weight] :
       {std::pair("zones", FlameWeight::zones), {"kernels", FlameWeight::kernels}}) {
    struct Exporter final : Sink {
      explicit Exporter(FlameWeight its_weight, const CallStacks& code)
          : stacks(its_weight, code) {}
      void begin(const Catalog& /*catalog*/) override {}
      void write(const Parcel& parcel) override { stacks.add(parcel); }
      void finish(Findings& /*findings*/) override {}
      flame::Stacks stacks;
    } exporter(weight, trace.catalog.code);
    index::Index({.paths = {scratch / "t.skein"}, .uses_cache = false}).replay(exporter, "");
    std::map<std::string, uint64_t> totals = {{"all", exporter.stacks.total()}};
    exporter.stacks.drain([&](flame::Stacks::Frames frames, uint64_t own) {
      for (size_t i = 1; i <= frames.size(); ++i)
        totals[fmt::to_string(fmt::join(frames.first(i), ";"))] += own;
    });
    Rows expected;
    for (const auto& [path, total] : totals) {
      if (total > exporter.stacks.total() / 100'000)
        expected.push_back(fmt::format("{} {}", path, total));
    }
    Rows rows = chaptered.flames({{"weight", name}});
    std::ranges::sort(rows);
    std::ranges::sort(expected);
    EXPECT_EQ(rows, expected) << name;
  }
}

TEST_P(Chaptered, SteppingThroughANameMeetsEachInTheOrderOfItsRank) {
  const Trace trace = load_trace(scratch / "t.skein");
  const auto count =
      std::ranges::count(trace.zones, "rare", [](const ZoneRow& zone) { return zone.where.name; });
  ASSERT_GT(count, 1);
  int rank = 0;
  const Viewer::Parameters same = {{"role", "zones"}, {"name", "rare"}};
  json event = {{"lane", 0}, {"ordinal", 0}, {"start", -1}};
  while (!(event = chaptered.ask_about("search", event, same)).is_null()) {
    const json all = chaptered.ask_about("instances", event);
    EXPECT_EQ(all["rank"], ++rank);
    EXPECT_EQ(all["count"], count);
    EXPECT_EQ(all["earliest"].at(rank - 1)["start"], event["start"]);
  }
  EXPECT_EQ(rank, count);
}

TEST_P(Chaptered, TheListsOfANameHaveItsTrueExtremes) {
  std::vector<Nanos> lengths;
  for (const ZoneRow& zone : load_trace(scratch / "t.skein").zones) {
    if (zone.where.name == "beta") lengths.push_back(zone.duration);
  }
  std::ranges::sort(lengths);
  ASSERT_GT(lengths.size(), 200);
  const auto length_of = [](const json& event) {
    return event["end"].get<Nanos>() - event["start"].get<Nanos>();
  };
  for (Viewer* viewer : {&plain, &chaptered}) {
    const json all = viewer->ask_about(
        "instances", viewer->ask("longest", {{"name", "beta"}, {"role", "zones"}}));
    for (size_t i = 0; i < 100; ++i) {
      EXPECT_EQ(length_of(all["shortest"].at(i)), lengths[i]);
      EXPECT_EQ(length_of(all["longest"].at(i)), lengths[lengths.size() - 1 - i]);
    }
    const auto median = static_cast<double>(lengths[(lengths.size() - 1) / 2]);
    EXPECT_NEAR(static_cast<double>(length_of(all["typical"])), median, median / 32);
  }
}

TEST_P(Chaptered, EveryMatchIsInABoxThatIsMarkedAndMostOthersAreNot) {
  const Trace trace = load_trace(scratch / "t.skein");
  for (const int64_t cells : {200, 5000}) {
    const json picture = chaptered.ask(
        "picture",
        {{"from", 0}, {"to", end}, {"cells", cells}, {"role", "zones"}, {"search", "RAR"}});
    size_t marked = 0;
    size_t all = 0;
    for (const ZoneRow& zone : trace.zones) {
      if (zone.where.name != "rare") continue;
      const std::vector<Nanos> boxes = picture["lanes"].at(zone.depth)["boxes"];
      size_t i = 0;
      while (boxes.at(i + 1) < zone.end()) i += 6;
      EXPECT_EQ(boxes[i + 5], 2) << zone.start;
    }
    for (const json& lane : picture["lanes"]) {
      for (size_t i = 5; i < lane["boxes"].size(); i += 6, ++all)
        marked += lane["boxes"][i] == 2 ? 1 : 0;
    }
    EXPECT_LT(marked * 8, all);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Chaptered, Range(1U, 5U));

TEST(Chapters, AnArgumentIsFoundFarIntoTheTrace) {
  Scratch scratch;
  Sketch sketch;
  for (Nanos i = 0; i < 3000; ++i) {
    const Arg arg = {"file", std::string_view(i == 2222 ? "Ärger.png" : "plain.png")};
    sketch.parcel().marks.push_back({.id = static_cast<EventId>(i + 1),
                                     .thread = 1,
                                     .site = {"load"},
                                     .time = i * 10,
                                     .args = sketch.parcel().keep(Args(&arg, 1))});
  }
  sketch.save(scratch / "t.skein");
  Viewer viewer({.paths = {scratch / "t.skein"}, .uses_cache = false}, ms, {.least_chapter = 200});
  const json before = {{"lane", 0}, {"ordinal", 0}, {"start", -1}};
  EXPECT_EQ(viewer.ask_about("search", before, {{"text", "FILE=ärg"}})["ordinal"], 2222);
  EXPECT_TRUE(viewer.ask_about("search", before, {{"text", "ärgern"}}).is_null());
}

}  // namespace
}  // namespace skein::test
