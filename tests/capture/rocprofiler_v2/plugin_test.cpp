// The two plugins for rocprofiler v2, driven by host.cpp.
#include <filesystem>

#include "capture/support.hpp"
#include "formats/judges.hpp"

namespace skein::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

class RocprofilerPlugin : public testing::Test {
 protected:
  void host(const std::string& plugin, const Words& arguments, const Words& variables = {}) {
    outcome = run(Words{"env", "-C", scratch.path()} + variables +
                  Words{program_path("rocprofiler_host"),
                        in_build("lib/skein/libskein-rocprofiler-" + plugin + ".so")} +
                  arguments);
    pid = outcome.out.substr(0, outcome.out.find('\n'));
  }

  Trace json_of(const char* scenario, const Words& variables = {}) {
    host("chrome", {scenario}, variables);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return load_trace(scratch / (pid + "_output.json"));
  }

  [[nodiscard]] Words files_in(const std::string& folder) const {
    Words names;
    for (const auto& entry : std::filesystem::directory_iterator(scratch / folder)) {
      names.push_back(entry.path().filename());
    }
    return names;
  }

  static void expect_everything(const Trace& trace) {
    EXPECT_THAT(
        briefly(trace),
        UnorderedElementsAre(
            "zone 0 bad \\xff byte 8000+1900", "zone 1 hipGraphLaunch 9000+100 cid=1",
            "zone 1 hipMemcpy 9200+100 cid=2", "zone 1 hsa_amd_memory_async_copy 9400+100 cid=1",
            "zone 0 operation 9 13100+100 cid=0", "async load 9600+3400", "mark here 9700",
            "mark operation 9 13300 cid=0", "mark operation 9 13400 cid=0",
            "kernel void f<int>() 10001+399 < hipGraphLaunch",
            "kernel void f<float>() 10500+0 < hipGraphLaunch",
            "copy CopyHostToDevice 11000+300 < hipMemcpy",
            "copy COPY 12000+100 < hsa_amd_memory_async_copy"));
  }

  Scratch scratch;
  Outcome outcome;
  std::string pid;
};

TEST_F(RocprofilerPlugin, JsonHasEveryDomainExactlyAndLinked) {
  const Trace trace = json_of("everything");
  expect_everything(trace);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  EXPECT_EQ(std::to_string(trace.catalog.processes.begin()->pid), pid);
  EXPECT_EQ(outcome.out + outcome.err, pid + "\n");
  EXPECT_THAT(files_in(""), ElementsAre(pid + "_output.json"));
}

TEST_F(RocprofilerPlugin, PerfettoDrawsAnArrowToEachOperationUnlessAskedNotTo) {
  REQUIRE_PERFETTO();
  for (const auto& [value, arrows] : {std::pair("0", "4"), std::pair("ON", "0")}) {
    json_of("everything", {std::string("ROCPROFILER_DISABLE_JSON_DATA_FLOWS=") + value});
    const PerfettoVerdict verdict =
        ask_perfetto(scratch / (pid + "_output.json"), {"select count(*) from flow"});
    EXPECT_THAT(verdict.faults, IsEmpty());
    EXPECT_THAT(verdict.answers.at(0), ElementsAre(arrows));
  }
}

TEST_F(RocprofilerPlugin, KernelsKeepTheirCountersQueuesAndShapes) {
  const Trace trace = json_of("counters");
  ASSERT_THAT(
      operation_lines(trace),
      ElementsAre(testing::AllOf(
          HasSubstr("kernel 'gemm()'"), HasSubstr("grid_size=1024 workgroup_size=64"),
          HasSubstr("sgpr_count=24"), HasSubstr("counter.SQ_WAVES=0.75 counter.counter 2=7"))));
  EXPECT_THAT(trace.catalog.queues.begin()->name, HasSubstr("queue 5"));
  EXPECT_EQ(trace.catalog.devices.begin()->name, "GPU 2");
}

TEST_F(RocprofilerPlugin, CallsKeepTheArgumentsThatTheHostSends) {
  EXPECT_THAT(zone_lines(json_of("arguments")),
              ElementsAre("hip:hipLaunchKernel cid=1 function_address=64 numBlocks=16x2x1 "
                          "dimBlocks=64x1x1 sharedMemBytes=256 stream=4096"));
}

TEST_F(RocprofilerPlugin, NamesAreShortenedOnRequest) {
  using testing::StartsWith;
  EXPECT_THAT(operation_lines(json_of("long_names", {"ROCPROFILER_TRUNCATE_KERNEL_PATH=1"})),
              ElementsAre(StartsWith("kernel 'fill'"),
                          StartsWith("kernel 'f' cid=0 full_name=void f<int>()"),
                          StartsWith("kernel 'plain'"), StartsWith("kernel 'odd>'")));
}

TEST_F(RocprofilerPlugin, AKernelThatIsReportedTwiceCountsOnce) {
  const Trace trace = json_of("both-ways");
  EXPECT_EQ(trace.events.gpu_ops.size(), 2);
  EXPECT_EQ(trace.events.gpu_ranges.size(), 2);
}

TEST_F(RocprofilerPlugin, FlameGraphsAreExactStacksWhateverTheSampleRate) {
  host("chrome", {"everything"},
       {"OUTPUT_PATH=new/folder", "OUT_FILE_NAME=run", "ROCPROFILER_ENABLE_FLAME_GRAPH=1",
        "ROCPROFILER_FLAME_GRAPH_SAMPLE_RATE=0", "ROCPROFILER_FLAME_GRAPH_KERNELS_SAMPLE_RATE=fast",
        "ROCPROFILER_FLAME_GRAPH_ENABLE_MEM_COPY=off"});
  const std::string stem = "run_" + pid + "_output";
  EXPECT_THAT(files_in("new/folder"),
              UnorderedElementsAre(stem + ".json", stem + "_kernels.txt", stem + "_api.txt"));
  EXPECT_EQ(read_file(scratch / ("new/folder/" + stem + "_kernels.txt")),
            "bad \\xff byte;hipGraphLaunch;void f<int>() 399\n");
}

TEST_F(RocprofilerPlugin, WhatCannotBeUsedIsCountedAndNothingLoops) {
  const Trace trace = json_of("damaged");
  EXPECT_EQ(outcome.out, pid + "\n-1\n");
  EXPECT_THAT(briefly(trace), UnorderedElementsAre("zone 0 open 700+200 ...",
                                                   "zone 1 hipGraphLaunch 800+100 cid=0"));
  for (const char* kind : {"bad_time", "unmatched_end", "gpu_records_unread"}) {
    EXPECT_EQ(trace.count_of(kind), 1) << kind;
  }
  EXPECT_EQ(trace.count_of("skipped_events"), 2);
}

TEST_F(RocprofilerPlugin, ATracePeriodDropsOnlyWorkWhoseCallNeverCame) {
  const Words period = {"ROCPROFILER_TRACE_PERIOD=0:1:1"};
  const Trace trace = json_of("period", period);
  EXPECT_THAT(operation_lines(trace), ElementsAre(HasSubstr("inside")));
  EXPECT_EQ(trace.count_of("outside_trace_period"), 1);
  EXPECT_THAT(json_of("period").events.gpu_ops, SizeIs(2));
  EXPECT_THAT(json_of("no_calls", period).events.gpu_ops, SizeIs(1));
}

TEST_F(RocprofilerPlugin, ThreadsMayWriteUpToAndPastTheEnd) {
  EXPECT_THAT(json_of("threads").zones_named("hipGraphLaunch"), SizeIs(4000));
}

TEST_F(RocprofilerPlugin, AKilledProgramLeavesItsRecords) {
  host("chrome", {"crash"});
  EXPECT_THAT(briefly(load_trace(scratch / (pid + "_output.ctf"))), SizeIs(13));
}

TEST_F(RocprofilerPlugin, CtfGoesWhereItsVariablesSayAndBabeltraceReadsIt) {
  REQUIRE_PROGRAM("babeltrace2");
  host("ctf", {"everything"});
  EXPECT_THAT(files_in(""), ElementsAre("trace-" + pid));
  host("ctf", {"everything"}, {"OUTPUT_PATH=out-{ppid}", "OUTPUT_FILE=rank-$ENV{PID}"});
  const std::string folder = scratch / ("out-" + std::to_string(getpid()) + "/rank-" + pid);
  EXPECT_THAT(ask_babeltrace(folder), Contains(HasSubstr("void f<int>()")));
  expect_everything(load_trace(folder));
}

TEST_F(RocprofilerPlugin, RefusesWithAReason) {
  host("ctf", {"everything", "10"});
  EXPECT_THAT(outcome.err, HasSubstr("needs version 9"));
  host("chrome", {"everything"}, {"OUTPUT_PATH=/dev/null/folder"});
  EXPECT_THAT(outcome.err, HasSubstr("cannot write '/dev/null/folder"));
  host("chrome", {"everything"}, {"ROCPROFILER_ENABLE_FLAME_GRAPH=NONE"});
  EXPECT_THAT(outcome.err, HasSubstr("set it to 1 or 0"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(files_in(""), IsEmpty());
}

}  // namespace
}  // namespace skein::test
