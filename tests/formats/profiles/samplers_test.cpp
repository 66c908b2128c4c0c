// The files of perf, V8 and speedscope, and the samples inside Chrome's traces.
#include "formats/profiles/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

const std::string count_of_samples = "select sum(count) from samples";

TEST_F(Profiles, TheCorpusHasItsTotals) {
  REQUIRE_CORPUS();
  for (const auto& [name, count] : {std::pair("profiles/forks.perf-script.txt.gz", "561"),
                                    std::pair("profiles/sucrase.cpuprofile.gz", "17138"),
                                    std::pair("profiles/two-sampled.speedscope.json", "10"),
                                    std::pair("chrome-json/edge/simple-with-samples.json", "7"),
                                    std::pair("chrome-json/chrome/devtools-116.json", "1600"),
                                    std::pair("chrome-json/chrome/devtools-65.json", "4081")})
    EXPECT_THAT(ask_skein({in_corpus(name)}, count_of_samples), ElementsAre(count)) << name;
}

TEST_F(Profiles, PerfScriptGivesSamplesWithTheirStacks) {
  const std::string path = saved(
      "# captured on: some day\r\n"
      "Web Content 10/12 [001] 5.000001:     250000 cpu-clock:u: \r\n"
      "\t  4005f0 step+0x10 (inlined)\r\n"
      "\t  4005f0 _Z4workv+0x20 (/opt/app (deleted))\r\n"
      "  work.cpp:7\r\n"
      "\t  400700 run(int, char) (/opt/app (deleted))\r\n"
      "\r\n"
      "Web Content 10/12 [001] 5.000200: sched:sched_switch: prev_comm=x\r\n"
      "\tffffffff81 schedule ([kernel.kallsyms])\r\n"
      "\r\n"
      "a stray line\r\n"
      "swapper 0/0 [002] 5.000400: 250000 cpu-clock:u: ffff1 idle ([kernel.kallsyms])\r\n"
      "      app 10/10 [000] 5.000300:     100000 cpu-clock:u:  ffff0 [unknown] "
      "(/lib/libz.so)\r\n");
  EXPECT_THAT(sampled_stacks(path), ElementsAre("(in libz.so)|1|100000", "idle|1|0",
                                                "run(int, char);work();step|1|250000"));
  EXPECT_THAT(
      ask_skein({path}, "select process, thread, thread_name from samples order by time_ns"),
      ElementsAre("10|12|Web Content", "10|10|app", "0|0|swapper"));
  EXPECT_THAT(ask_skein({path}, "select module, file, line from stacks where function = 'work()'"),
              ElementsAre("app (deleted)|work.cpp|7"));
  EXPECT_THAT(load_trace(path).finding_lines(),
              UnorderedElementsAre(HasSubstr("'sched:sched_switch'"), HasSubstr("line 11")));
}

// The thread sleeps for a second after its third sample, and the last has half the cycles.
TEST_F(Profiles, CyclesBecomeTimeAtTheFilesOwnRate) {
  std::string text;
  for (const char* start :
       {"1.000: 3000000", "1.001: 3000000", "1.002: 3000000", "2.002: 3000000", "2.0025: 1500000"})
    text += "app 7 " + std::string(start) + " cycles:P:\n\t10 main (/app)\n\n";
  const std::string path = saved(text);
  EXPECT_THAT(sampled_stacks(path), ElementsAre("main|5|4500000"));
  EXPECT_EQ(load_trace(path).count_of("cpu_time_estimated"), 5);
  EXPECT_THAT(refusal_of({"report", saved("app 7 1.0: 5 cache-misses:\n\t10 main (/app)\n")}),
              HasSubstr("'cache-misses', and no samples of CPU time"));
}

TEST_F(Profiles, IdleProcessorsAndASecondClockDoNotChangeCpuTime) {
  std::string text;
  for (const char* start : {"swapper 0 [0] 1.0000", "swapper 0 [1] 1.0001", "swapper 0 [2] 1.0002",
                            "app 7 [3] 1.0003", "app 7 [3] 1.0103"})
    text += std::string(start) + ": cpu-clock: 10 f (/a)\n" + start + ": task-clock: 10 f (/a)\n";
  EXPECT_THAT(sampled_stacks(saved(text)), ElementsAre("f|5|20000000"));
}

TEST_F(Profiles, PerfsSamplesWithoutTimesAreSums) {
  const std::string path = saved("my app  3244 cpu-clock: \n\t10 f (/a)\n\t20 main (/a)\n\n");
  EXPECT_THAT(sampled_stacks(path), ElementsAre("main;f|1|1"));
  EXPECT_EQ(load_trace(path).count_of("no_timestamps"), 1);
  EXPECT_THAT(refusal_of({"diff", "--base", path, "--new", path, "--fail-over", "5"}),
              HasSubstr("judge"));
  EXPECT_THAT(refusal_of({"report", saved("app 1/1 5.0: \n\t10 f (/a)\n")}),
              HasSubstr("without -F"));
}

const std::string v8_nodes = R"json([
  {"id": 3, "callFrame": {"functionName": "", "url": "file:///app/a.js", "lineNumber": 4}},
  {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 4]},
  {"id": 2, "callFrame": {"functionName": "main", "url": "file:///app/a.js"}, "children": [3]},
  {"id": 4, "callFrame": {"functionName": "(idle)"}}])json";
const auto v8_stacks =
    ElementsAre("(idle)|1|0", "main|2|40000", "main;(anonymous a.js:5)|2|100000");

TEST_F(Profiles, AV8SampleLastsUntilTheNextAndIdlingTakesNoTime) {
  EXPECT_THAT(sampled_stacks(saved(R"({"startTime": 1000, "samples": [3, 3, 4, 2, 2],
    "timeDeltas": [5, 100, -2, 5002, 20], "nodes": )" +
                                   v8_nodes + "}")),
              v8_stacks);
}

TEST_F(Profiles, V8sPiecesInATraceBelongToTheThreadThatBeganThem) {
  const std::string piece =
      R"({"ph": "P", "name": "ProfileChunk", "id": "0x1", "pid": 5, "tid": 9, "ts": 7000, "args": {"data": )";
  const std::string path = saved(
      R"([{"ph": "M", "name": "thread_name", "pid": 5, "tid": 6, "args": {"name": "renderer"}},
      {"ph": "P", "name": "Profile", "id": "0x1", "pid": 5, "tid": 6, "ts": 1000, "args": {"data": {"startTime": 1000}}},)" +
      piece + R"({"cpuProfile": {"samples": [3, 3], "nodes": )" + v8_nodes +
      R"(}, "timeDeltas": [5, 100]}}},)" + piece +
      R"({"cpuProfile": {"samples": [4, 2, 2]}, "timeDeltas": [-2, 5002, 20]}}}])");
  EXPECT_THAT(sampled_stacks(path), v8_stacks);
  EXPECT_THAT(ask_skein({path}, "select distinct thread, thread_name from samples"),
              ElementsAre("6|renderer"));
}

TEST_F(Profiles, NodeWritesAProfileThatNamesItsHotFunction) {
  REQUIRE_PROGRAM("node");
  write_file(scratch / "app.js",
             "function hot() { for (let i = 0; i < 2e8; ++i) globalThis.last = i; }\nhot();\n");
  ASSERT_EQ(run({"node", "--cpu-prof", "--cpu-prof-dir=" + scratch.path(), "--cpu-prof-name=out",
                 scratch / "app.js"})
                .status,
            0);
  EXPECT_THAT(fields_of(report_json({scratch / "out"})["lines"], {"function", "line"}),
              Contains("hot|1"));
}

TEST_F(Profiles, ListedSamplesFindFramesThatComeLaterOrCallThemselves) {
  const std::string path = saved(R"({"traceEvents": [], "samples": [
    {"pid": 1, "tid": "2", "ts": "10", "sf": "leaf"}, {"pid": 1, "tid": "2", "ts": "30", "sf": 7}],
    "stackFrames": {"leaf": {"name": "b", "parent": 1}, "1": {"name": "a"}, "7": {"name": "loop", "parent": 7}}})");
  EXPECT_THAT(sampled_stacks(path), ElementsAre("(stack not stored);loop|1|20000", "a;b|1|20000"));
}

const std::string speedscope_frames =
    R"("shared": {"frames": [{"name": "a", "file": "a.py", "line": 3}, {"name": "b"}]})";

TEST_F(Profiles, SpeedscopesSamplesAreSumsWithoutTimes) {
  const std::string path = saved(R"({"profiles": [{"samples": [[0, 1], [0], [0, 1], [9]],
    "weights": [0.01, 0.02, 0.01, 1], "type": "sampled", "unit": "seconds", "name": "worker"}], )" +
                                 speedscope_frames + "}");
  EXPECT_THAT(sampled_stacks(path), ElementsAre("a|1|20000000", "a;b|2|20000000"));
  EXPECT_THAT(ask_skein({path}, "select distinct thread_name, time_ns from samples"),
              ElementsAre("worker|0"));
  EXPECT_EQ(load_trace(path).count_of("skipped_events"), 1);
}

TEST_F(Profiles, SpeedscopesWeightsMayBeFractionsOrBytes) {
  const auto in_unit = [&](const std::string& rest) {
    return saved("{" + speedscope_frames + R"(, "profiles": [{"samples": [[0], [1]], "unit": )" +
                 rest + "}]}");
  };
  EXPECT_THAT(sampled_stacks(in_unit(R"("none", "weights": [0.4, 2])")),
              ElementsAre("a|1|400", "b|2|2000"));
  EXPECT_EQ(run({skein_path(), "export", in_unit(R"("bytes", "weights": [5, 7])"), "--format",
                 "folded", "-o", "-"})
                .out,
            "heap;a 5\nheap;b 7\n");
}

TEST_F(Profiles, SpeedscopesEventsAreZones) {
  const Trace trace = load_text("{" + speedscope_frames + R"(, "profiles": [{"type": "evented",
    "unit": "microseconds", "startValue": 0, "endValue": 9, "events": [{"type": "O", "frame": 0, "at": 0},
    {"type": "O", "frame": 1, "at": 1.5}, {"type": "C", "frame": 1, "at": 4}]}]})");
  EXPECT_THAT(briefly(trace), ElementsAre("zone 0 a 0+9000 ...", "zone 1 b 1500+2500"));
}

}  // namespace
}  // namespace skein::test
