#include <sys/stat.h>

#include <filesystem>

#include "formats/foreign_fixture.hpp"

namespace skein::test {
namespace {

// @ is the global id of process 5, to which a thread's id is added.
constexpr std::string_view one_launch = R"(
  create table StringIds (id integer primary key, value text);
  insert into StringIds values (1, 'cudaLaunchKernel_v7000'), (2, 'void k<(int)4>()'), (3, '_Z1kILi4EEvv'),
    (4, 'main'), (5, '/bin/app'), (6, 'step'), (7, 'pthread_cond_wait'), (8, 'cuMemAlloc_v2'), (9, 'output-canary');
  create table CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId, returnValue, callchainId);
  insert into CUPTI_ACTIVITY_KIND_RUNTIME values (0, 10, 0, @ + 5, 1, 1, 0, null);
  create table CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, demangledName, mangledName);
  insert into CUPTI_ACTIVITY_KIND_KERNEL values (20, 50, 0, 7, 1, @, 2, 3);
  create table NVTX_EVENTS (start, end, eventType, category, text, globalTid, textId, domainId, int64Value, binaryData);
)";

class Nsight : public ForeignFile {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("sqlite3");
    change(one_launch);
  }

  void change(std::string_view sql) const {
    std::string whole;
    for (const char c : sql) whole += c == '@' ? "281475060596736" : std::string(1, c);
    ask_sqlite(path, whole);
  }
};

TEST_F(Nsight, CallsHaveTheirStacksAndErrors) {
  change(R"(
    insert into CUPTI_ACTIVITY_KIND_RUNTIME values (1, 9, 67, @ + 5, 1, 1, 0, 3), (60, 70, 1, @ + 5, 2, 8, 2, null);
    create table CUDA_CALLCHAINS (id, symbol, module, unresolved, stackDepth);
    insert into CUDA_CALLCHAINS values (3, 4, 5, 0, 2), (3, 1, 5, 1, 0), (3, 2, 5, 1, 1))");
  EXPECT_THAT(ask("select process, thread, name, category from zones"),
              ElementsAre("5|5|cudaLaunchKernel|cuda_runtime", "5|5|cuMemAlloc|cuda_driver"));
  EXPECT_THAT(ask("select key, value from args"), ElementsAre("error|CUDA_ERROR_OUT_OF_MEMORY"));
  EXPECT_THAT(ask("select name, launch_dur_ns, function from gpu_ops join stacks using (stack_id) "
                  "order by depth"),
              ElementsAre("void k<4>()|10|[app]", "void k<4>()|10|main"));
}

TEST_F(Nsight, NvtxHasDomainsPayloadsAndPyTorchsOperators) {
  change(R"(
    insert into NVTX_EVENTS values (0, 15, 59, null, 'aten::mm, seq = 2, op_id = 9, sizes = [[2, 3], [3, 4]]', @ + 5, null, 0, null, null),
      (20, 90, 60, 3, null, @ + 5, 6, 1, -8, null), (30, null, 34, null, 'go, x = 1', @ + 5, null, 0, null, null),
      (40, null, 59, null, 'open', @ + 6, null, 0, null, null), (0, null, 75, null, 'mine', @ + 5, null, 1, null, null),
      (0, null, 33, 3, 'io', @ + 5, null, 1, null, null), (0, null, 39, null, 'loader', @ + 6, null, 0, null, null),
      (0, null, 97, null, 'odd', @ + 5, null, 0, null, null))");
  EXPECT_THAT(ask("select z.name, dur_ns, unfinished from zones z where category = 'nvtx' order by "
                  "start_ns"),
              ElementsAre("aten::mm|15|0", "open|50|1"));
  EXPECT_THAT(ask("select flops from gpu_ops"), ElementsAre("48"));
  EXPECT_THAT(ask("select name, category, key, value from async_zones join args on event_id = id"),
              ElementsAre("step|nvtx:mine|category|io", "step|nvtx:mine|payload|-8"));
  EXPECT_THAT(ask("select name from marks"), ElementsAre("go, x = 1"));
  EXPECT_THAT(ask("select name from threads where thread = 6"), ElementsAre("loader"));
  EXPECT_THAT(findings(), ElementsAre("not_read|1", "unfinished_zones|1"));
}

TEST_F(Nsight, NcclGivesRanksAndBytes) {
  change(R"(
    create table NVTX_PAYLOAD_SCHEMA_ENTRIES (domainId, schemaId, idx, type, name, offset);
    insert into NVTX_PAYLOAD_SCHEMA_ENTRIES values (1, 2, 0, 18, 'NCCL communicator ID', null), (1, 2, 1, 5, 'No. of ranks', 8),
      (1, 2, 2, 5, 'Rank', 12), (1, 3, 0, 18, 'NCCL communicator ID', null), (1, 3, 1, 22, 'Message size [bytes]', 8);
    insert into NVTX_EVENTS (start, end, eventType, text, globalTid, domainId, binaryData) values
      (0, null, 75, 'NCCL', @ + 5, 1, null),
      (-9, -5, 59, 'ncclCommInitRank', @ + 5, 1, x'0100000000000000020000000000000010000000000000003000000000000000ffffffffffffffff0400000003000000'),
      (0, 12, 59, 'ncclAllGather', @ + 5, 1, x'0100000000000000030000000000000010000000000000003000000000000000ffffffffffffffff0001000000000000'),
      (60, 70, 59, 'ncclSend', @ + 5, 1, x'01000000000000000300000000000000100000000000000030000000000000000000'))");
  EXPECT_THAT(ask("select rank, bytes from gpu_ops"), ElementsAre("3|1024"));
  EXPECT_THAT(findings(), ElementsAre("not_read|1"));
}

TEST_F(Nsight, AStreamsWaitLinksOperationsAndAGraphIsOne) {
  change(R"(
    insert into CUPTI_ACTIVITY_KIND_KERNEL values (50, 60, 0, 7, 3, @, 6, null), (55, 80, 0, 8, 5, @, 4, null);
    create table CUPTI_ACTIVITY_KIND_CUDA_EVENT (deviceId, streamId, correlationId, globalPid, eventId);
    insert into CUPTI_ACTIVITY_KIND_CUDA_EVENT values (0, 7, 2, @, 1);
    create table CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, deviceId, streamId, correlationId, globalPid, syncType, eventId);
    insert into CUPTI_ACTIVITY_KIND_SYNCHRONIZATION values (12, 13, 0, 8, 4, @, 2, 1), (14, 15, 0, 8, 6, @, 2, 2);
    create table CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, streamId, correlationId, globalPid, graphId);
    insert into CUPTI_ACTIVITY_KIND_GRAPH_TRACE values (90, 99, 0, 7, 7, @, 2))");
  EXPECT_THAT(ask("select a.name as awaited, b.name from links join gpu_ops a on a.id = from_id "
                  "join gpu_ops b on b.id = to_id"),
              ElementsAre("void k<4>()|main"));
  EXPECT_THAT(ask("select name, dur_ns from gpu_ops where kind = 'other'"),
              ElementsAre("CUDA graph 2|9"));
  EXPECT_THAT(ask("select detail from findings"), AllOf(Contains(HasSubstr("--cuda-event-trace")),
                                                        Contains(HasSubstr("--cuda-graph-trace"))));
}

TEST_F(Nsight, WaitsComeFromTheSchedulerOrElseFromCalls) {
  change(R"(
    create table OSRT_API (start, end, globalTid, nameId, callchainId);
    insert into OSRT_API values (100, 200, @ + 5, 7, 1);
    create table OSRT_CALLCHAINS (id, symbol, module, stackDepth);
    insert into OSRT_CALLCHAINS values (1, 4, 5, 0))");
  const std::string waits =
      "select start_ns, dur_ns, reason, call, function, estimated from cpu_waits left join stacks "
      "using (stack_id)";
  EXPECT_THAT(ask(waits), ElementsAre("100|100|condition|pthread_cond_wait|main|0"));
  change(R"(
    create table SCHED_EVENTS (start, isSchedIn, globalTid, threadState);
    insert into SCHED_EVENTS values (110, 0, @ + 5, 2), (190, 1, @ + 5, 0), (300, 0, @ + 5, 1), (320, 1, @ + 5, 0))");
  EXPECT_THAT(ask(waits),
              ElementsAre("110|80|condition|pthread_cond_wait|main|0", "300|20|preempted|||0"));
}

TEST_F(Nsight, MpiHasRanksAndOneZoneForEachCall) {
  change(R"(
    insert into StringIds values (20, 'MPI_Allreduce'), (21, 'MPI_Waitall'), (22, 'MPI_Recv');
    create table MPI_RANKS (globalTid, rank);
    insert into MPI_RANKS values (@ + 5, 1), (@ + 16777216 + 6, 0);
    create table MPI_COLLECTIVES_EVENTS (start, end, globalTid, textId, commHandle, size);
    insert into MPI_COLLECTIVES_EVENTS values (100, 500, @ + 5, 20, 11, 8), (400, 500, @ + 16777216 + 6, 20, 12, 8);
    create table MPI_START_WAIT_EVENTS (start, end, globalTid, textId, requestHandle);
    insert into MPI_START_WAIT_EVENTS values (600, 700, @ + 5, 21, 1), (600, 700, @ + 5, 21, 2);
    create table MPI_P2P_EVENTS (start, end, globalTid, textId, commHandle, tag, remoteRank, size);
    insert into MPI_P2P_EVENTS values (800, 900, @ + 5, 22, 11, 3, 0, 64))");
  EXPECT_THAT(fields_of(report_json({path})["ranks"], {"rank", "waited_ns"}),
              ElementsAre("0|0", "1|300"));
  EXPECT_THAT(ask("select count(*) from zones where name = 'MPI_Waitall'"), ElementsAre("1"));
  EXPECT_THAT(
      ask("select key, value from zones join args on event_id = id where name = 'MPI_Recv'"),
      ElementsAre("comm|world", "bytes|64", "from|0", "tag|3"));
}

TEST_F(Nsight, MetricsAreCountersInEitherSchema) {
  change(R"(
    create table GENERIC_EVENT_SOURCES (sourceId, data);
    insert into GENERIC_EVENT_SOURCES values (1, '{"Name":"GpuMetrics"}');
    create table GENERIC_EVENT_TYPES (typeId, sourceId);
    insert into GENERIC_EVENT_TYPES values (257, 1);
    create table GENERIC_EVENTS (timestamp, typeId, data);
    insert into GENERIC_EVENTS values (30, 257, '{"SM Active":"12"}'), (30, 9, '{"other":"1"}'))");
  const std::string counters = "select name, time_ns, cast(value as integer) from counters";
  EXPECT_THAT(ask(counters), ElementsAre("GPU 1: SM Active|30|12"));
  change(R"(
    create table TARGET_INFO_GPU_METRICS (typeId, metricId, metricName);
    insert into TARGET_INFO_GPU_METRICS values (256, 3, 'SMs Active');
    create table GPU_METRICS (timestamp, typeId, metricId, value);
    insert into GPU_METRICS values (40, 256, 3, 95))");
  EXPECT_THAT(ask(counters), ElementsAre("GPU 0: SMs Active|40|95"));
}

TEST_F(Nsight, CountsWhatItDoesNotReadAndNeverLoadsOutput) {
  change(R"(
    create table VULKAN_WORKLOAD (start); insert into VULKAN_WORKLOAD values (1), (2);
    create table FUTURE_EVENTS (start); insert into FUTURE_EVENTS values (1), (2), (3);
    create table ProcessStreams (globalPid, contentId); insert into ProcessStreams values (@, 9);
    insert into CUPTI_ACTIVITY_KIND_KERNEL values (60, 70, 0, 7, 1, @, 9, null), (80, null, 0, 7, 1, @, 2, 3))");
  EXPECT_THAT(findings(),
              ElementsAre("bad_time|1", "environment_removed|1", "not_read|3", "skipped_rows|2"));
  EXPECT_THAT(ask("select name from gpu_ops"), ElementsAre("void k<4>()", "kernel"));
}

TEST_F(Nsight, AReportGoesThroughNsysIfThereIsOne) {
  const std::string report = scratch / "a run.nsys-rep";
  write_file(report, "NVIDIA Tegra Profiler Report 1.\n");
  const Words command = {"env", "PATH=" + scratch.path(), skein_path(), "report", report, "--json"};
  EXPECT_THAT(run(command).err, HasSubstr("`nsys export --type sqlite '" + report + "'`"));

  const auto stand_in = [&](const std::string& script) {
    write_file(scratch / "nsys", "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script);
    chmod((scratch / "nsys").c_str(), 0700);
  };
  stand_in(
      "echo Processing; [ \"$1 $2 $3 $4\" = 'export --type sqlite --output' ] && [ -f \"$6\" ] && "
      "cp " +
      path + " \"$5\"");
  EXPECT_THAT(fields_of(nlohmann::json::parse(run(command).out)["gpu_ops"], {"name"}),
              ElementsAre("void k<4>()"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "a run.sqlite"));
  write_file(report, "NVIDIA Tegra Profiler Report 2.0\n");
  stand_in("echo 'The report is newer.' >&2; exit 1");
  EXPECT_THAT(run(command).err, HasSubstr("The report is newer; use an nsys"));
}

Rows totals_of_export(const std::string& name) {
  return ask_skein({in_corpus("nsight/" + name + ".sqlite.gz")}, R"(
    select kind, count(*), sum(dur_ns) from gpu_ops where kind != 'fill' group by 1 union all
    select iif(category like 'os%', 'os', substr(category, 1, 4)), count(*), sum(dur_ns) from
      (select category, dur_ns from zones union all select category, dur_ns from async_zones)
      where category != 'profiler' group by 1 union all
    select 'samples', count(*), 0 from samples order by 1)");
}

TEST(NsightCorpus, HasItsTrueTotals) {
  REQUIRE_CORPUS();
  EXPECT_THAT(totals_of_export("h100-2gpu"),
              ElementsAre("copy|904|1880842214", "cuda|5796|1799142046", "kernel|3442|44829522",
                          "nvtx|16782|4642216888", "samples|0|0"));
  EXPECT_THAT(totals_of_export("mordred-old-schema"),
              ElementsAre("copy|48|87995", "cuda|111|14885212", "kernel|12|8544420",
                          "os|4631|12867441438", "samples|69|0"));
  EXPECT_THAT(totals_of_export("samples-and-waits"),
              ElementsAre("copy|12|91646179", "cuda|44|975158814", "kernel|4|536542",
                          "os|906|1999228253", "samples|164|0"));
}

TEST(NsightCorpus, HasBothRanksAndComparesWithPyTorchsKernels) {
  REQUIRE_CORPUS();
  const std::string path = in_corpus("nsight/h100-2gpu.sqlite.gz");
  EXPECT_THAT(
      ask_skein({path},
                "select rank, device, count(*) from gpu_ops where kind = 'copy' group by 1"),
      ElementsAre("0|rank 0 GPU 0|452", "1|rank 1 GPU 1|452"));
  EXPECT_THAT(
      ask_skein(
          {path},
          "select distinct rank from zones where name like 'FSDP::pre_forward (%' order by 1"),
      ElementsAre("0", "1"));
  const Outcome diff =
      run({skein_path(), "diff", "--base",
           in_corpus("chrome-json/kineto/tracelens-h100-qwen.json.gz"), "--new", path, "--json"});
  const nlohmann::json changes = nlohmann::json::parse(diff.out)["changes"];
  EXPECT_TRUE(std::ranges::any_of(changes, [](const nlohmann::json& change) {
    return change["name"].get<std::string>().starts_with(
               "void at::native::vectorized_elementwise_kernel<4, ") &&
           change["base"].is_number() && change["base"] > 0 && change["new"].is_number() &&
           change["new"] > 0;
  }));
}

TEST(NsightCorpus, TheEnvironmentReachesNoExport) {
  REQUIRE_CORPUS();
  const std::string path = in_corpus("nsight/samples-and-waits.sqlite.gz");
  for (const char* format : {"chrome", "perfetto", "rocpd", "csv"}) {
    const Outcome exported = run({skein_path(), "export", path, "--format", format, "-o", "-"});
    EXPECT_THAT(exported.out, AllOf(HasSubstr("cudaMalloc"), Not(HasSubstr("canary")))) << format;
  }
}

}  // namespace
}  // namespace skein::test
