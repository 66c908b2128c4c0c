// The index against the events that it was made from.
#include <fmt/core.h>

#include <random>

#include "base/units.hpp"
#include "view/support.hpp"

namespace skein::test {
namespace {

using namespace testing;
using nlohmann::json;

constexpr size_t box_fields = 6;

std::string line_of(std::string_view name, Nanos start, Nanos end) {
  return fmt::format("{} {} {}", name, start, end);
}

std::string line_of(const json& event) {
  return event.is_null() ? "none"
                         : line_of(event["name"].get<std::string>(), event["start"], event["end"]);
}

class RandomIndex : public TestWithParam<uint32_t> {
 protected:
  std::string saved() {
    random_sketch(GetParam()).save(scratch / "t.skein");
    return scratch / "t.skein";
  }

  Scratch scratch;
  Trace trace = load_trace(saved());
  Viewer viewer{scratch / "t.skein"};
};

TEST_P(RandomIndex, ASearchMeetsEachMatchOnceInEitherDirection) {
  Words expected;
  for (const ZoneRow& zone : trace.zones)
    expected.push_back(line_of(zone.where.name, zone.start, zone.end()));
  std::erase_if(expected, [](const std::string& line) { return line.starts_with("first"); });

  const auto search = [&](Viewer::Parameters wish, int64_t start) {
    Words met;
    wish.insert({{"text", "ZONE "}, {"start", start}, {"lane", 0}, {"ordinal", 0}});
    for (json event; !(event = viewer.ask("search", wish)).is_null();) {
      met.push_back(line_of(event));
      for (const char* key : {"start", "lane", "ordinal"}) wish[key] = event[key].get<int64_t>();
    }
    return met;
  };
  Words forward = search({}, -1);
  Words backward = search({{"backward", 1}}, trace.catalog.info.end + 1);
  std::ranges::reverse(backward);
  EXPECT_EQ(forward, backward);
  std::ranges::sort(forward);
  std::ranges::sort(expected);
  EXPECT_EQ(forward, expected);
}

TEST_P(RandomIndex, TheTotalsOfARangeAreThoseOfACut) {
  const Nanos end = trace.catalog.info.end;
  const Nanos from = end / 3 + 7;
  const Nanos to = 2 * end / 3 + 7;
  std::map<std::string, std::pair<Nanos, Nanos>> sums;
  const Trace cut = load_trace(scratch / "t.skein", {.from = from, .to = to});
  for (const ZoneRow& zone : cut.zones) {
    auto& [total, self] = sums[std::string(zone.where.name)];
    const bool is_recursive = std::ranges::any_of(cut.zones, [&](const ZoneRow& outer) {
      return outer.thread == zone.thread && outer.depth < zone.depth &&
             outer.where.name == zone.where.name && outer.start <= zone.start &&
             outer.end() >= zone.end();
    });
    total += is_recursive ? 0 : zone.duration;
    self += zone.self;
  }
  ASSERT_THAT(sums, Not(IsEmpty()));
  const Rows rows = Viewer::rows_of(viewer.ask("totals", {{"from", from}, {"to", to}}));
  for (const auto& [name, sum] : sums) {
    const std::string times =
        fmt::format("|{}|{}|", format_duration(sum.first), format_duration(sum.second));
    EXPECT_THAT(rows, Contains(AllOf(StartsWith(name + "|"), HasSubstr(times))));
  }
}

TEST_P(RandomIndex, EachKernelLeadsToItsLaunchAndBack) {
  const auto at = [&](const json& place) {
    return viewer.ask("event", {{"lane", place["lane"].get<int64_t>()},
                                {"ordinal", place["ordinal"].get<int64_t>()}});
  };
  Words arrows;
  for (const int64_t lane : viewer.lanes("operations")) {
    json op;
    for (int ordinal = 0; !(op = at({{"lane", lane}, {"ordinal", ordinal}})).is_null(); ++ordinal) {
      const json launch = at(op["arrows"].at(0));
      arrows.push_back(line_of(op) + " from " + launch["start"].dump());
      EXPECT_THAT(fields_of(launch["arrows"], {"kind", "lane", "ordinal"}),
                  Contains(fmt::format("launches|{}|{}", lane, ordinal)));
    }
  }
  Words expected;
  for (const GpuOp& op : trace.events.gpu_ops)
    expected.push_back(
        fmt::format("{} from {}", line_of(op.name, op.start, op.end()), op.launch.start));
  EXPECT_THAT(arrows, AllOf(Not(IsEmpty()), UnorderedElementsAreArray(expected)));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomIndex, Range(1U, 6U));

// Enough zones in one lane for three levels of summaries.
class LongLane : public Test {
 protected:
  std::string saved() {
    Sketch sketch;
    Nanos time = 0;
    for (int i = 1; i <= 140'000; ++i) {
      const Nanos length = i == 100'001 ? 1000 : 10 + static_cast<Nanos>(random() % 900);
      zones.push_back({time, time + length});
      sketch.zone(time, time + length, i == 100'001 ? "needle" : "hay");
      time += length + (random() % 10'000 == 0 ? 5 * ms : 1);
      if (i % 10'000 == 0) sketch.next_parcel();
    }
    sketch.save(scratch / "t.skein");
    return scratch / "t.skein";
  }

  Scratch scratch;
  std::mt19937 random{1};
  std::vector<TimeRange> zones;
  Viewer viewer{saved()};
};

TEST_F(LongLane, APictureCoversEachEventInBoundedBoxesAtAnyScale) {
  constexpr int64_t cells = 300;
  for (Nanos width = zones.back().end; width > 100; width /= 3) {
    const Nanos from = static_cast<Nanos>(random()) % (zones.back().end - width + 1);
    const json picture =
        viewer.ask("picture", {{"from", from}, {"to", from + width}, {"cells", cells}});
    const std::vector<Nanos> boxes = picture["lanes"].at(0)["boxes"];
    EXPECT_LE(boxes.size() / box_fields, 2 * cells);

    // Each box is a run of neighbours, and together they are all that touch the window.
    auto next =
        std::ranges::lower_bound(zones, boxes.empty() ? from : boxes[0], {}, &TimeRange::end);
    EXPECT_TRUE(next == zones.begin() || next[-1].end < from) << width;
    for (size_t i = 0; i < boxes.size(); i += box_fields) {
      const Nanos count = boxes[i + 3];
      ASSERT_EQ(line_of("", boxes[i], boxes[i + 1]), line_of("", next->start, next[count - 1].end));
      EXPECT_TRUE(count == 1 || boxes[i + 1] - boxes[i] <= 2 * (width / cells + 1)) << width;
      next += count;
    }
    EXPECT_TRUE(next == zones.end() || next->start > from + width) << width;
  }
}

TEST_F(LongLane, OneMicrosecondIsFoundByNameByLengthAndByPlace) {
  const std::string needle = line_of("needle", zones[100'000].start, zones[100'000].end);
  EXPECT_EQ(
      line_of(viewer.ask("search", {{"text", "eedl"}, {"start", 0}, {"lane", 0}, {"ordinal", 0}})),
      needle);
  EXPECT_EQ(line_of(viewer.ask("longest")), needle);
  const int64_t lane = viewer.lanes("zones").at(0);
  EXPECT_EQ(line_of(viewer.ask("event", {{"lane", lane}, {"ordinal", 100'000}})), needle);
  EXPECT_EQ(line_of(viewer.ask("event", {{"lane", lane}, {"ordinal", 140'000}})), "none");
}

}  // namespace
}  // namespace skein::test
