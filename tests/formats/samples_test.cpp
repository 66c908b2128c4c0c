// CPU samples and waits in the exports, and on their way back.
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "formats/judges.hpp"
#include "formats/sampled_sketch.hpp"
#include "store/event_block.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using namespace testing;

class Sampled : public Test {
 protected:
  std::string exported(std::string_view name, const WriteOptions& options = {}) {
    if (!std::exchange(is_saved_, true)) sketch.save(trace);
    findings = convert(trace, scratch / name, "", options);
    return scratch / name;
  }
  Rows folded(std::optional<FlameWeight> weight) {
    return lines_of(read_file(exported("t.folded", {.weight = weight})));
  }

  Scratch scratch;
  const std::string trace = scratch / "t.skein";
  Sketch sketch = sampled_sketch();
  Findings findings;

 private:
  bool is_saved_ = false;
};

TEST_F(Sampled, AFlameGraphWeighsSamplesByCountAndWallTimeByPeriod) {
  EXPECT_THAT(folded(FlameWeight::samples),
              ElementsAre("helper 1", "helper;main;save;flush 1", "thread;main;parse 5"));
  EXPECT_THAT(folded(FlameWeight::wait),
              ElementsAre("helper;main;parse;[lock: 0x7f10] 60001", "thread;[preempted] 5000",
                          "thread;main;save;flush;[disk: /var/log/app] 45000"));
  EXPECT_THAT(folded(FlameWeight::wall),
              ElementsAre("helper 1000", "helper;main;parse;[lock: 0x7f10] 60001",
                          "helper;main;save;flush 1000", "thread;(not sampled) 30000",
                          "thread;[preempted] 5000", "thread;main;parse 20000",
                          "thread;main;save;flush;[disk: /var/log/app] 45000"));
  EXPECT_THAT(folded(std::nullopt), ElementsAre("work 100000"));
}

TEST_F(Sampled, AProgramThatOnlyWaitedHasAFlameGraphToo) {
  sketch = Sketch();
  sketch.parcel().cpu_waits = {{1, 11, "main", 0, 900, false, WaitReason::pipe, {}, "<a>;&"}};
  EXPECT_THAT(folded(std::nullopt), ElementsAre(R"(main;[pipe: <a>\x3b&] 900)"));
  REQUIRE_PROGRAM("xmllint");
  EXPECT_THAT(
      run({"xmllint", "--xpath", "string(//*[local-name()='g'][1]/*[1])", exported("t.svg")}).out,
      StartsWith("[pipe: <a>;&] (900 ns, 100.00%)"));
}

TEST_F(Sampled, PerfettoHasTheSamplesWithTheirStacksAndCpuTime) {
  REQUIRE_PERFETTO();
  const PerfettoVerdict verdict = ask_perfetto(
      exported("t.pftrace"),
      {R"(
      with recursive path(id, text) as (
        select c.id, f.name from stack_profile_callsite c
          join stack_profile_frame f on f.id = frame_id where parent_id is null
        union all
        select c.id, text || ';' || f.name from stack_profile_callsite c
          join path on parent_id = path.id join stack_profile_frame f on f.id = frame_id)
      select ts, pid, tid, thread.name, text from perf_sample join path on path.id = callsite_id
        join thread using (utid) join process using (upid) order by ts)",
       "select name, build_id from stack_profile_mapping where name != ''",
       "select name, max(value) from counter join counter_track t on t.id = track_id"});
  EXPECT_THAT(verdict.faults, IsEmpty());
  EXPECT_THAT(verdict.answers[0],
              ElementsAre("3000|10|77|helper|main;save;flush", "4000|10|77|helper|(no stack)",
                          "4001|10|11|thread|main;parse", "20000|10|11|thread|main;parse",
                          "100000|10|11|thread|(not sampled)"));
  EXPECT_THAT(verdict.answers[1], ElementsAre("/bin/app|00c0ffee"));
  EXPECT_THAT(verdict.answers[2], ElementsAre("skein CPU time (ns)|52000"));
}

// The release of Perfetto that judges here is older than its reader of these.
TEST_F(Sampled, ChromeJsonHasAProfileOfEachThreadAsV8WritesThem) {
  for (Nanos time = 5'000; time < 10'000; time += 20)
    sketch.parcel().cpu_samples.push_back({1, 77, "helper", time, 20, in_parse});
  struct Profile {
    int64_t time = 0;
    std::map<int, std::string> paths;
  };
  std::map<std::string, Profile> profiles;
  std::map<std::string, std::pair<int, int64_t>> seen;  // how often, and when last
  const auto file = nlohmann::json::parse(read_file(exported("t.json")));
  for (const nlohmann::json& event : file["traceEvents"]) {
    if (event["ph"] != "P") continue;
    const nlohmann::json& data = event["args"]["data"];
    if (event["name"] == "Profile") {
      EXPECT_TRUE(profiles.try_emplace(event["id"], data["startTime"].get<int64_t>()).second);
      continue;
    }
    auto& [time, paths] = profiles.at(event["id"]);
    for (const nlohmann::json& node : data["cpuProfile"]["nodes"]) {
      const std::string above = node.contains("parent") ? paths.at(node["parent"]) + ";" : "";
      const std::string name = node["callFrame"]["functionName"];
      EXPECT_TRUE(paths.try_emplace(node["id"], above + name).second);
    }
    const nlohmann::json& samples = data["cpuProfile"]["samples"];
    ASSERT_EQ(samples.size(), data["timeDeltas"].size());
    for (size_t i = 0; i < samples.size(); ++i) {
      auto& [count, last] = seen[event["tid"].dump() + " " + paths.at(samples[i])];
      ++count;
      last = time += data["timeDeltas"][i].get<int64_t>();
    }
  }
  EXPECT_THAT(seen,
              ElementsAre(Pair("11 (root);(not sampled)", Pair(1, 100)),
                          Pair("11 (root);main;parse", Pair(2, 20)), Pair("77 (root)", Pair(1, 4)),
                          Pair("77 (root);main;parse", Pair(250, 9)),
                          Pair("77 (root);main;save;flush", Pair(1, 3))));
}

TEST_F(Sampled, FormatsWithoutThemSaySoAndStillPassStrict) {
  sketch.save(trace);
  for (const char* name : {"t.db", "t.ctf", "t.csv"}) {
    const Outcome outcome = run({skein_path(), "export", trace, "--strict", "-o", scratch / name});
    EXPECT_EQ(outcome.status, 0) << name;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("not_exported"), HasSubstr("waits"))) << name;
  }
}

TEST_F(Sampled, AMergeKeepsEveryMember) {
  Sketch later;
  later.zone(200'000, 300'000, "later");
  later.save(scratch / "later.skein");
  sketch.save(trace);
  for (const std::string& query : {all_of_samples, all_of_waits}) {
    EXPECT_THAT(sql_rows({scratch / "later.skein", trace}, query),
                AllOf(ContainerEq(sql_rows({trace}, query)), Not(IsEmpty())));
  }
}

TEST_F(Sampled, DuckDbFindsEveryMemberInParquet) {
  const char* tools = std::getenv("SKEIN_DATA_TOOLS");
  REQUIRE_TOOL(tools != nullptr && std::filesystem::exists(in_build("lib/skein/skein-parquet")),
               "Arrow and DuckDB");
  sketch.save(trace);
  const std::string data = scratch / "t.parquet";
  ASSERT_EQ(run({skein_path(), "export", trace, "-o", data}).status, 0);
  const auto table = [&](const char* name) { return "'" + data + "/" + name + "/*/*.parquet'"; };
  const std::string query =
      "select reason, object, call, awaited_thread, switches, estimated, thread_name, function "
      "from " +
      table("cpu_waits") + " join " + table("stacks") +
      " using (stack_id) where thread = 77 and depth = 0; select sum(count), sum(period_ns) from " +
      table("samples");
  EXPECT_THAT(
      lines_of(run({std::string(tools) + "/bin/duckdb", "-list", "-noheader", "-c", query}).out),
      ElementsAre("lock|0x7f10|futex|11|3|1|helper|parse", "7|52000"));
}

class SampledTimeline : public Sampled, public WithParamInterface<const char*> {
 protected:
  void expect_round_trip() {
    const std::string path = exported(GetParam());
    for (const std::string& query :
         {all_of_samples, all_of_waits, std::string("select name, dur_ns, self_ns from zones")}) {
      EXPECT_THAT(sql_rows({path}, query),
                  AllOf(ContainerEq(sql_rows({trace}, query)), Not(IsEmpty())));
    }
    const Trace back = load_trace(path);
    EXPECT_THAT(back.finding_lines(), IsEmpty());
    EXPECT_THAT(back.events.async_zones, IsEmpty());
    EXPECT_EQ(back.catalog.threads.size(), 1);
  }
};

TEST_P(SampledTimeline, PerfettoHasWaitsOnTracksOfTheirOwn) {
  REQUIRE_PERFETTO();
  const PerfettoVerdict verdict =
      ask_perfetto(exported(GetParam()),
                   {R"(
      select ifnull(thread.name, track.name), slice.name, ts, dur, depth,
        (select group_concat(display_value, ' / ') from (select * from args
           where arg_set_id = slice.arg_set_id and (key glob '*.object' or key glob '*.stack')
           order by key))
      from slice join track on track.id = track_id left join thread_track t on t.id = track_id
        left join thread using (utid)
      where category = 'skein.wait' order by ts)",
                    "select name, dur from slice where ifnull(category, '') not glob 'skein.*'"});
  EXPECT_THAT(verdict.faults, IsEmpty());
  EXPECT_THAT(verdict.answers[0],
              ElementsAre("helper 77 waits|lock|10000|60001|0|0x7f10 / parse ← main",
                          "thread 11 waits|disk|20000|30000|0|/var/log/app / flush ← save ← main",
                          "thread 11 waits|disk|50000|15000|0|/var/log/app / flush ← save ← main",
                          "thread 11 waits|preempted|65000|5000|0|"));
  EXPECT_THAT(verdict.answers[1], ElementsAre("work|100000"));
}

TEST_P(SampledTimeline, AllComesBack) {
  expect_round_trip();
  EXPECT_THAT(findings.all(), IsEmpty());
  EXPECT_THAT(sql_rows({scratch / GetParam()}, all_of_waits),
              Contains("10,77,10000,60001,lock,0,0x7f10,futex,11,3,1,helper,"
                       "parse parse.cpp:7 app < main main.cpp:5 app"));
}

TEST_P(SampledTimeline, SoDoWaitsThatFindNoLaneAndAwkwardNames) {
  for (Nanos i = 0; i < 300; ++i)
    sketch.parcel().cpu_waits.push_back({1, 78, "odd", i, 1000, false, WaitReason::gpu, in_parse});
  sketch.parcel().frames[1].function = "operator\"\"_x<a>\\ é";
  sketch.parcel().cpu_waits[0].object = "</script>\"\\";
  expect_round_trip();
}

// Perfetto's sequence starts anew after 100,000 stacks.
TEST_P(SampledTimeline, SoDoMoreStacksThanAreInternedAtOnce) {
  constexpr Key count = 100'500;
  for (Key i = 0; i < count; ++i) {
    if (i % 5'000 == 0) sketch.next_parcel();
    sketch.parcel().stacks.push_back({10 + i, 2, 1});
    sketch.parcel().cpu_samples.push_back(
        {1, 79, "busy", static_cast<Nanos>(i), 3, StackId{10 + i}, 2});
  }
  EXPECT_THAT(sql_rows({exported(GetParam())},
                       "select count(*), sum(period_ns), sum(count), count(distinct stack_id) "
                       "from samples where thread = 79"),
              ElementsAre("100500,301500,201000,1"));
}

TEST_P(SampledTimeline, AProcessThatHasOnlyWaitsKeepsItsNameAndItsThreadTheLastOne) {
  sketch.next_parcel();
  sketch.parcel().cpu_waits = {{2, 21, "sh", 0, 10}, {2, 21, "cc1", 10, 20}};
  const std::string bytes = sketch.stored();
  Parcel more;
  more.processes = {{.key = 2, .pid = 21, .name = "compiler"}};
  more.info = {sketch.info};
  more.info[0].state = TraceState::closed;
  write_file(trace, bytes + store::BlockEncoder().encode(more));
  convert(trace, scratch / GetParam());
  EXPECT_THAT(sql_rows({scratch / GetParam()},
                       "select name, thread, thread_name, w.dur_ns from cpu_waits w "
                       "join processes using (process) where process = 21 order by 4"),
              ElementsAre("compiler,21,cc1,10", "compiler,21,cc1,20"));
}

TEST_P(SampledTimeline, TheExportIsSeenAsACopy) {
  for (const bool has_zones : {true, false}) {
    sketch = has_zones ? sampled_sketch() : Sketch();
    if (!has_zones) sketch.parcel().cpu_waits = {{1, 77, "helper", 10, 900}};
    sketch.save(trace);
    convert(trace, scratch / GetParam());
    const Words both = {trace, scratch / GetParam()};
    EXPECT_THAT(sql_rows(both, "select kind from findings"), Contains("duplicate_input"));
    EXPECT_EQ(sql_rows(both, all_of_waits), sql_rows({trace}, all_of_waits));
  }
}

TEST_P(SampledTimeline, ASecretInAnObjectIsMaskedOnReading) {
  sketch.parcel().cpu_waits[0].object = "postgres://ann:hunter2@db/x";
  const std::string path = exported(GetParam());
  EXPECT_THAT(sql_rows({path}, "select object from cpu_waits where start_ns = 20000"),
              ElementsAre("postgres://ann:***@db/x"));
  EXPECT_EQ(load_trace(path).count_of("secrets_masked"), 1);
}

TEST_P(SampledTimeline, OnlyTheStacksOfAllocationsAreToldToBeLeftOut) {
  Allocation call = {1, AllocationKind::allocate, "heap", 2, 0, 64, 4096};
  call.stack = in_parse;
  sketch.parcel().allocations = {call};
  exported(GetParam());
  EXPECT_THAT(findings.all(), Contains(AllOf(Field(&Finding::kind, "not_exported"),
                                             Field(&Finding::detail, HasSubstr("allocations")))));
}

INSTANTIATE_TEST_SUITE_P(Formats, SampledTimeline, Values("t.json", "t.pftrace"),
                         [](const auto& each) { return std::string(each.param + 2); });

TEST(SampledJson, WrongSamplesAreCountedAndMissingStacksSaySo) {
  const Scratch scratch;
  write_file(scratch / "t.json", R"({"skeinStartNs":0,"traceEvents":[
    {"ph":"P","pid":1,"tid":2,"ts":0,"args":{"skeinSamples":[5,4,1,9,0,0,0, 6,-4,1,0,0,0,0,
      7,4,"x",0,0,0,0, 8]}},
    {"ph":"X","cat":"skein.wait","name":"nap","pid":1,"tid":9,"ts":1,"dur":2,"sf":3,
     "args":{"thread":2,"object":7,"switches":-5}},
    {"ph":"b","cat":"skein.wait","name":"lock","pid":1,"id":1,"ts":1}],
    "stackFrames":{"3":{"name":"loop","parent":"3"},"x":1}})");
  EXPECT_THAT(sql_rows({scratch / "t.json"}, all_of_samples),
              ElementsAre("1,2,5,4,1,,,,,(stack not stored) - -"));
  EXPECT_THAT(sql_rows({scratch / "t.json"}, all_of_waits),
              ElementsAre("1,2,1000,2000,other,0,,,,0,0,,loop - - < (stack not stored) - -"));
  EXPECT_EQ(load_trace(scratch / "t.json").count_of("skipped_events"), 4);
}

}  // namespace
}  // namespace skein::test
