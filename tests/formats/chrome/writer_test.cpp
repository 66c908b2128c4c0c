// Made-up traces go through the writer, and are judged by simdjson and by Perfetto.
#include "formats/chrome/writer.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "formats/awkward_names.hpp"
#include "formats/chrome/values.hpp"
#include "formats/lanes.hpp"
#include "formats/made_trace.hpp"
#include "support/perfetto.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

constexpr const char* slices_query = R"(
  select process.name, thread.name, slice.name, category, ts, dur
  from slice join thread_track on track_id = thread_track.id
  join thread using (utid) join process using (upid) order by slice.id)";

constexpr const char* arrows_query = R"(
  select source.name, target.name
  from flow join slice source on slice_out = source.id join slice target on slice_in = target.id)";

constexpr const char* args_query = R"(
  select name, key, value_type, iif(value_type = 'uint', printf('%u', int_value), display_value)
  from slice join args using (arg_set_id))";

Rows sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

// A trace of process 10 with threads 10 and 11, and a device with one queue.
class ChromeWriter : public ::testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PERFETTO();
    trace.catalog.processes.state({.key = 1, .pid = 10, .name = "app"});
    trace.catalog.threads.state({1, 1, 10, "main"});
    trace.catalog.threads.state({2, 1, 11, "worker"});
    trace.catalog.devices.state({1, "gpu", "Vulkan"});
    trace.catalog.queues.state({1, 1, 1, "queue"});
  }

  // Writes the trace, which both judges must find sound.
  std::vector<Rows> ask(const Words& queries, const WriteOptions& options = {}) {
    trace.feed(*chrome::make_writer(open_output(path_), options));
    document = parser_.load(path_);
    PerfettoVerdict verdict = ask_perfetto(path_, queries);
    EXPECT_THAT(verdict.faults, IsEmpty());
    return verdict.answers;
  }

  // "pid/tid name" for each named row, in the order that the file asks for.
  [[nodiscard]] Rows named_rows() const {
    std::map<std::string, std::string> names;
    std::map<uint64_t, std::string> order;
    for (const simdjson::dom::element event : document["traceEvents"]) {
      if (std::string_view(event["ph"]) != "M") continue;
      std::string row = shown_id(event["pid"]);
      std::string place = simdjson::minify(event["pid"]);
      if (event["tid"].error() == simdjson::SUCCESS) {
        row += "/" + shown_id(event["tid"]);
        place += "/" + simdjson::minify(event["tid"]);
      }
      if (std::string_view(event["name"]).ends_with("_name")) {
        names[place] = row + " " + std::string(std::string_view(event["args"]["name"]));
      } else {
        order[event["args"]["sort_index"]] = place;
      }
    }
    Rows rows;
    for (const auto& [index, place] : order) rows.push_back(names.at(place));
    return rows;
  }

  // "kind count" for each finding in the file.
  [[nodiscard]] Rows findings_in_file() const {
    Rows rows;
    for (const simdjson::dom::element finding : document["metadata"]["findings"]) {
      rows.push_back(
          fmt::format("{} {}", std::string_view(finding["kind"]), uint64_t{finding["count"]}));
    }
    return rows;
  }

  void add_op(std::string_view name, Nanos start, Nanos duration, const Anchor& launch,
              EventId launch_id = 1) {
    trace.events.gpu_ops.push_back(
        {0, 1, GpuOpKind::kernel, name, start, duration, 0, launch_id, {}, launch});
  }

  MadeTrace trace;
  simdjson::dom::element document;

 private:
  static std::string shown_id(uint64_t id) { return id < 1'000'000'000 ? std::to_string(id) : "*"; }

  Scratch scratch_;
  std::string path_ = scratch_ / "trace.json";
  simdjson::dom::parser parser_;
};

TEST(PerfettoJudge, NoticesWhatIsWrong) {
  REQUIRE_PERFETTO();
  const Scratch scratch;
  write_file(scratch / "bad.json", R"([
    {"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":10},
    {"ph":"X","name":"b","pid":1,"tid":1,"ts":5,"dur":10},
    {"ph":"B","name":"c","pid":1,"tid":2,"ts":5},
    {"ph":"X","name":"d","pid":1,"tid":3,"ts":5,"dur":1,"args":{"x":NaN}}])");
  EXPECT_THAT(ask_perfetto(scratch / "bad.json", {}).faults,
              UnorderedElementsAre("misnested: b", "never ends: c", "json_parser_failure"));
}

TEST_F(ChromeWriter, WritesATraceWithoutEvents) {
  EXPECT_THAT(ask({"select count(*) from slice"})[0], ElementsAre("0"));
  EXPECT_THAT(named_rows(), IsEmpty());
}

TEST_F(ChromeWriter, GivesEachKindOfEventItsRowAndCategory) {
  trace.catalog.info.start = 1000;
  trace.threads = {{1, {{"plain", 1000, 50}, {"sorted", 1001, 1, 1, "io"}}},
                   {2, {{"impostor", 1002, 1, 0, "skein.gap.paused"}}}};
  Parcel& events = trace.events;
  events.marks = {{0, 1, MarkKind::mark, {"here", "io"}, 1003},
                  {0, 1, MarkKind::message, {"hello"}, 1004},
                  {0, 1, MarkKind::frame, {"frame"}, 1005}};
  events.gaps = {{1, GapKind::dropped, 1006, 90, 7}, {0, GapKind::missing, 1007, 3}};
  events.async_zones = {{1, 1, {"get", "net"}, 1008, 5}, {2, 2, {"put"}, 1009, 9}};
  events.gpu_ranges = {{0, 1, GpuRangeKind::submit, "submit", 1010, 30},
                       {0, 1, GpuRangeKind::label, "shadows", 1011, 40}};
  events.gpu_ops = {{0, 1, GpuOpKind::copy, "upload", 1012, 10},
                    {0, 1, GpuOpKind::kernel, "blur", 1013, 10},
                    {0, 1, GpuOpKind::pass, "draw", 1014, 10}};

  EXPECT_THAT(
      ask({slices_query})[0],
      ElementsAre(
          "app|main|plain||0|50",  //
          "app|main|sorted|io|1|1", "app|worker|impostor|skein.zone,skein.gap.paused|2|1",
          "app|main|here|skein.mark.mark,io|3|0", "app|main|hello|skein.mark.message|4|0",
          "app|main|frame|skein.mark.frame|5|0", "app|main gaps|dropped|skein.gap.dropped|6|90",
          "whole trace|gaps|missing|skein.gap.missing|7|3",
          "app|async zones|get|skein.async,net|8|5", "app|async zones #2|put|skein.async|9|9",
          "gpu (Vulkan)|queue submits|submit|skein.gpu_range.submit|10|30",
          "gpu (Vulkan)|queue labels|shadows|skein.gpu_range.label|11|40",
          "gpu (Vulkan)|queue copies|upload|skein.gpu_op.copy|12|10",
          "gpu (Vulkan)|queue|blur|skein.gpu_op.kernel|13|10",
          "gpu (Vulkan)|queue #2|draw|skein.gpu_op.pass|14|10"));
  EXPECT_THAT(named_rows(),
              ElementsAre("* whole trace", "*/* gaps", "10 app", "10/10 main", "10/* main gaps",
                          "10/11 worker", "10/* async zones", "10/* async zones #2",
                          "* gpu (Vulkan)", "*/* queue", "*/* queue #2", "*/* queue copies",
                          "*/* queue submits", "*/* queue labels"));
}

TEST_F(ChromeWriter, SharesAPidOnlyAcrossExec) {
  Catalog& catalog = trace.catalog;
  catalog.processes.state({1, 10, 1, "sh", "", 0, 100, Ending::exec});
  catalog.processes.state({2, 10, 1, "app", "", 100, 200});
  catalog.processes.state({3, 10, 1, "twin", "", 50, 200});
  catalog.threads.state({1, 1, 10, "sh", 0, 100});
  catalog.threads.state({3, 2, 10, "main", 100, 200});
  catalog.threads.state({4, 3, 10, "main", 50, 200});
  catalog.threads.state({5, 3, int64_t{1} << 32 | 10, "wide", 50, 200});
  trace.threads = {{1, {{"before", 0, 100}}},
                   {3, {{"after", 100, 100}}},
                   {4, {{"beside", 50, 100}}},
                   {5, {{"also", 60, 100}}}};

  EXPECT_THAT(ask({"select count(distinct track_id) from slice"})[0], ElementsAre("3"));
  EXPECT_THAT(named_rows(), ElementsAre("10 sh → app", "10/10 sh → main", "* twin (pid 10)",
                                        "*/10 main", "*/* wide (tid 4294967306)"));
}

TEST_F(ChromeWriter, KeepsEveryNanosecond) {
  std::vector<WholeZone> zones;
  Nanos now = 0;
  const auto add = [&](Nanos duration) {
    zones.push_back({fmt::format("{} {}", now, duration), now, duration});
    now += duration + 1;
  };
  for (Nanos duration = 0; duration < 3000; ++duration) add(duration);
  for (Nanos duration = 3000; duration < 86'400'000'000'000; duration += duration / 50)
    add(duration);
  const size_t count = zones.size();
  trace.threads = {{1, std::move(zones)}};

  EXPECT_THAT(ask({"select count(*) from slice where name = ts || ' ' || dur"})[0],
              ElementsAre(std::to_string(count)));
  for (const simdjson::dom::element event : document["traceEvents"]) {
    if (std::string_view(event["ph"]) != "X") continue;
    const std::string rounded = fmt::format(" {}", std::llround(double{event["dur"]} * 1000));
    ASSERT_THAT(std::string(std::string_view(event["name"])), ::testing::EndsWith(rounded));
  }
}

TEST(ChromeTimes, HaveAFourthDecimalOnlyWhereNeeded) {
  const auto text_of = [](auto put, Nanos time) {
    TextBuffer text;
    put(text, time);
    return std::string(text.text());
  };
  EXPECT_EQ(text_of(chrome::append_time, 1001), "1.001");
  EXPECT_EQ(text_of(chrome::append_time, -5), "-0.005");
  EXPECT_EQ(text_of(chrome::append_time, std::numeric_limits<Nanos>::min()),
            "-9223372036854775.808");
  EXPECT_EQ(text_of(chrome::append_duration, 1001), "1.0012");
  EXPECT_EQ(text_of(chrome::append_duration, 1002), "1.002");
}

TEST_F(ChromeWriter, PutsParentsFirstWhereverABatchEnds) {
  trace.threads = {{1,
                    {{"root", 0, 100},
                     {"empty", 0, 0, 1},
                     {"child", 0, 100, 1},
                     {"first", 0, 40, 2},
                     {"second", 40, 60, 2},
                     {"next", 100, 5}}}};
  for (const size_t steps : {1, 2, 3, 5, 7}) {
    trace.steps_per_parcel = steps;
    EXPECT_THAT(ask({"select name, depth, dur from slice order by id"})[0],
                ElementsAre("root|0|100", "empty|1|0", "child|1|100", "first|2|40", "second|2|60",
                            "next|0|5"))
        << steps << " steps a batch";
  }
}

TEST_F(ChromeWriter, KeepsTheTypesOfArguments) {
  using Double = std::numeric_limits<double>;
  const std::vector<Arg> args = {{"int", std::numeric_limits<int64_t>::min()},
                                 {"uint", std::numeric_limits<uint64_t>::max()},
                                 {"whole", 2.0},
                                 {"huge", 1e300},
                                 {"nan", Double::quiet_NaN()},
                                 {"low", -Double::infinity()},
                                 {"tiny", Double::denorm_min()},
                                 {"bool", true},
                                 {"te\"xt", std::string_view("a\"b")}};
  trace.threads = {{1, {{.name = "z", .duration = 9, .args = args, .unfinished = true}}}};
  trace.events.gaps = {{1, GapKind::dropped, 0, 1, 7}};
  trace.events.async_zones = {{.thread = 1, .site = {"async"}, .unfinished = true}};
  trace.events.gpu_ranges = {{.queue = 1, .name = "range", .unfinished = true}};
  trace.events.gpu_ops = {{0, 1, GpuOpKind::copy, "copy", 0, 1, 64, 0, Args(args).subspan(2, 1)}};

  EXPECT_THAT(
      ask({args_query})[0],
      UnorderedElementsAre(
          "z|args.int|int|-9223372036854775808", "z|args.uint|uint|18446744073709551615",
          "z|args.whole|real|2.0", "z|args.huge|real|1.0e+300", "z|args.nan|string|NaN",
          "z|args.low|string|-Infinity", "z|args.tiny|string|5e-324", "z|args.bool|bool|true",
          "z|args.te\"xt|string|a\"b", "z|args.unfinished|bool|true", "dropped|args.events|int|7",
          "async|args.unfinished|bool|true", "range|args.unfinished|bool|true",
          "copy|args.bytes|int|64", "copy|args.whole|real|2.0"));
}

TEST_F(ChromeWriter, PlotsCountersAndShowsWhatItCannotPlot) {
  trace.events.counters = {{1, "load", 1, int64_t{9'007'199'254'740'993}},
                           {2, "load", 2, -0.5},
                           {1, "load", 3, true},
                           {1, "load", 4, std::numeric_limits<double>::infinity()}};
  const std::vector<Rows> answers =
      ask({"select pid, track.name, ts, value from counter join process_counter_track track"
           " on track_id = track.id join process using (upid) where ts > 1",
           args_query});

  EXPECT_THAT(answers[0], ElementsAre("10|load value|2|-0.5", "10|load value|3|1"));
  EXPECT_THAT(answers[1], ElementsAre("load|args.value|string|Infinity"));
  // Perfetto keeps counters as doubles, so only the file shows that this one is exact.
  EXPECT_EQ(int64_t{document["traceEvents"].at(0)["args"]["value"]}, 9'007'199'254'740'993);
  EXPECT_THAT(findings_in_file(), ElementsAre("counter_not_plotted 1"));
}

TEST_F(ChromeWriter, DrawsArrowsUnlessSwitchedOff) {
  trace.threads = {{1, {{"submit", 10, 10}, {"inner", 11, 2, 1}}}, {2, {{"wait", 5, 60}}}};
  trace.steps_per_parcel = 1;
  trace.events.marks = {{3, 2, MarkKind::mark, {"done"}, 70}};
  trace.events.async_zones = {{4, 1, {"below"}, 0, 50}, {5, 1, {"above"}, 0, 50}};
  const Anchor submit = {AnchorKind::zone, 1, 10, 10};
  const Anchor wait = {AnchorKind::zone, 2, 5, 60};
  const Anchor done = {AnchorKind::mark, 2, 70, 0};
  const Anchor async = {AnchorKind::async_zone, 1, 0, 50};
  add_op("early", 8, 5, submit);
  add_op("at once", 10, 0, submit);
  add_op("later", 30, 9, submit);
  add_op("from async", 30, 9, async, 4);
  add_op("unlaunched", 40, 1, {}, 0);
  trace.events.links = {{1, 2, submit, wait}, {5, 3, async, done}};

  EXPECT_THAT(ask({arrows_query})[0],
              UnorderedElementsAre("submit|early", "submit|at once", "submit|later",
                                   "below|from async", "submit|wait", "above|done"));
  EXPECT_THAT(ask({arrows_query}, {.flows = false})[0], IsEmpty());
  EXPECT_THAT(trace.findings.all(), IsEmpty());
}

TEST_F(ChromeWriter, CountsTheArrowsThatItCannotDraw) {
  trace.findings.add("from_upstream", 4, "with \"quotes\"");
  trace.threads = {{1, {{"submit", 10, 10}}}};
  const Anchor submit = {AnchorKind::zone, 1, 10, 10};
  add_op("over before its launch", 2, 8, submit);
  add_op("launch cut away", 30, 1, {});
  trace.events.links = {{1, 9, submit, {}}};

  EXPECT_THAT(ask({arrows_query})[0], IsEmpty());
  EXPECT_THAT(findings_in_file(),
              ElementsAre("from_upstream 4", "arrow_not_drawn 1", "arrow_not_drawn 2"));
  EXPECT_EQ(trace.findings.all().size(), 3U);
}

TEST_F(ChromeWriter, KeepsWhatFindsNoLane) {
  constexpr Nanos count = Lanes::limit + 50;
  for (Nanos start = 0; start < count; ++start) {
    trace.events.async_zones.push_back(
        {.thread = 1, .site = {"request"}, .start = start, .duration = 1001});
  }
  EXPECT_THAT(ask({"select category, count(*), sum(dur), max(depth) from slice group by 1"})[0],
              ElementsAre(fmt::format("skein.async|{}|{}|0", count, count * 1001)));
  EXPECT_EQ(named_rows().size(), 1 + Lanes::limit);
}

TEST_F(ChromeWriter, KeepsAwkwardNames) {
  std::vector<AwkwardName> names = awkward_names();
  names.push_back({"", "[No name]"});
  Rows expected;
  Key key = 10;
  for (const auto& [bytes, in_json] : names) {
    trace.catalog.threads.state({++key, 1, static_cast<int64_t>(100 + key), bytes});
    trace.threads.push_back({key, {{bytes, 0, 5, 0, bytes}}});
    trace.events.marks.push_back({.thread = key, .site = {bytes}, .time = 9});
    trace.events.gpu_ops.push_back({.queue = 1, .name = bytes});
    trace.findings.add(bytes, 1, bytes);
    expected.push_back(in_json + "|3");
    if (!bytes.empty()) expected.push_back(fmt::format("{0}|{0}", in_json));
  }
  const std::vector<Rows> answers = ask(
      {"select name, count(*) from slice group by 1 union all"
       " select thread.name, category from slice join thread_track on track_id = thread_track.id"
       " join thread using (utid) where dur = 5 and slice.name != '[No name]'"});
  EXPECT_EQ(sorted(answers[0]), sorted(expected));
}

TEST_F(ChromeWriter, StreamsAndCommitsLast) {
  struct Seen {
    size_t largest_write = 0;
    size_t bytes = 0;
    size_t bytes_at_commit = 0;
  } seen;
  struct Spy final : Output {
    explicit Spy(Seen& into) : seen(into) {}
    void write(std::string_view bytes) override {
      seen.largest_write = std::max(seen.largest_write, bytes.size());
      seen.bytes += bytes.size();
    }
    void commit() override { seen.bytes_at_commit = seen.bytes; }
    Seen& seen;
  };
  // A stuck clock: every zone starts together with a parent that continues.
  std::vector<WholeZone> zones(100'000, {"child", 0, 0, 1});
  zones.front() = {"root", 0, 1};
  trace.threads = {{1, std::move(zones)}};
  trace.feed(*chrome::make_writer(std::make_unique<Spy>(seen), {}));

  EXPECT_LT(seen.largest_write, seen.bytes / 10);
  EXPECT_EQ(seen.bytes_at_commit, seen.bytes);
}

class ChromeRandomTrace : public ChromeWriter, public ::testing::WithParamInterface<uint32_t> {
 protected:
  [[nodiscard]] Nanos relative(Nanos time) const { return time - trace.catalog.info.start; }

  [[nodiscard]] Rows expected_slices() const {
    Rows rows;
    const auto add = [&](std::string_view name, Nanos start, Nanos duration) {
      rows.push_back(fmt::format("{}|{}|{}", name, relative(start), duration));
    };
    for (const ThreadZones& thread : trace.threads) {
      for (const WholeZone& zone : thread.zones) add(zone.name, zone.start, zone.duration);
    }
    const Parcel& events = trace.events;
    for (const Mark& mark : events.marks) add(mark.site.name, mark.time, 0);
    for (const AsyncZone& zone : events.async_zones) add(zone.site.name, zone.start, zone.duration);
    for (const GpuRange& range : events.gpu_ranges) add(range.name, range.start, range.duration);
    for (const GpuOp& op : events.gpu_ops) add(op.name, op.start, op.duration);
    return sorted(rows);
  }

  // Times alone cannot say whose child an empty zone is, so those are left out.
  [[nodiscard]] Rows expected_parents() const {
    Rows rows;
    for (const ThreadZones& thread : trace.threads) {
      std::vector<std::string> path;
      for (const WholeZone& zone : thread.zones) {
        path.resize(zone.depth);
        if (zone.depth > 0 && zone.duration > 0) rows.push_back(zone.name + "|" + path.back());
        path.push_back(zone.name);
      }
    }
    return sorted(rows);
  }

  [[nodiscard]] Rows expected_arrows() const {
    Rows rows;
    for (const GpuOp& op : trace.events.gpu_ops) {
      rows.push_back(fmt::format("{}|{}|{}", trace.catalog.threads.at(op.launch.thread).tid,
                                 relative(op.launch.start), op.name));
    }
    return sorted(rows);
  }
};

TEST_P(ChromeRandomTrace, ArrivesInPerfettoAsItIs) {
  trace = random_trace(GetParam());
  const std::vector<Rows> answers = ask({
      "select name, ts, dur from slice",
      "select child.name, parent.name from slice child join slice parent"
      " on child.parent_id = parent.id where child.dur > 0",
      "select tid, source.ts, target.name from flow join slice source on slice_out = source.id"
      " join slice target on slice_in = target.id"
      " join thread_track on source.track_id = thread_track.id join thread using (utid)",
  });
  EXPECT_EQ(sorted(answers[0]), expected_slices());
  EXPECT_EQ(sorted(answers[1]), expected_parents());
  EXPECT_EQ(sorted(answers[2]), expected_arrows());
  EXPECT_THAT(findings_in_file(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Seeds, ChromeRandomTrace, ::testing::Range(1U, 7U));

}  // namespace
}  // namespace skein::test
