// The tool for rocprofiler-sdk, driven by host.cpp.
#include <map>

#include "capture/support.hpp"
#include "model/values.hpp"

namespace skein::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Recording record_host(const Words& arguments, const Words& options = {}) {
  return record(Words{program_path("rocm_host")} + arguments, Words{"--require", "rocm"} + options);
}

// For each operation, its bytes and those of its arguments that it has.
Words described(const Trace& trace, const Words& keys) {
  Words lines;
  for (const GpuOp& op : operations_by_start(trace)) {
    std::vector<Arg> args;
    std::ranges::copy_if(op.args, std::back_inserter(args),
                         [&](const Arg& arg) { return std::ranges::count(keys, arg.key) != 0; });
    lines.push_back(std::to_string(op.bytes) + " " + describe(args));
  }
  return lines;
}

// Count and total time, by name.
std::map<std::string, std::pair<int, Nanos>> totals_of(const Trace& trace) {
  std::map<std::string, std::pair<int, Nanos>> totals;
  for (const GpuOp& op : trace.events.gpu_ops) {
    auto& [count, time] = totals[std::string(op.name)];
    ++count;
    time += op.duration;
  }
  return totals;
}

// By the SDK's version: those of ROCm 6.2, 6.3, 6.4 and 7.
class RocmSdk : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Of, RocmSdk, testing::Values(400, 500, 600, 10'000));

TEST_P(RocmSdk, RecordsCallsKernelsCopiesAndMemory) {
  const auto [outcome, trace] = record_host({"everything", std::to_string(GetParam())});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(
      zone_lines(trace),
      ElementsAre("roctx:step", ">hip:hipMalloc size=4096",
                  ">hip:hipMemcpy dst=16 src=32 sizeBytes=4096 kind=DeviceToHost",
                  ">>hsa:hsa_amd_memory_async_copy",
                  ">hip:hipLaunchKernel function_address=64 numBlocks=16x1x1 dimBlocks=64x1x1 "
                  "sharedMemBytes=256 stream=Stream 0"));
  ASSERT_THAT(
      operation_lines(trace),
      ElementsAre(
          "copy 'MEMORY_COPY_DEVICE_TO_HOST' 4096 from=MI300X (GPU 0) to=EPYC (CPU 0) "
          "stream=Stream 0",
          "kernel 'axpy(float*)' grid_size_x=1024 grid_size_y=1 grid_size_z=1 "
          "workgroup_size_x=64 workgroup_size_y=1 workgroup_size_z=1 dispatch_id=1 queue=2"));
  EXPECT_THAT(launch_names(trace), ElementsAre("hipMemcpy", "hipLaunchKernel"));
  for (const GpuOp& op : trace.events.gpu_ops) {
    EXPECT_NE(op.stack, StackId{});
    EXPECT_GE(op.start, op.launch.start);
    EXPECT_LE(op.end(), op.launch.start + op.launch.duration);
  }
  const Words allocations = {"allocate 'MI300X (GPU 0)' 4096", "free 'MI300X (GPU 0)'"};
  EXPECT_EQ(allocation_lines(trace), GetParam() >= 600 ? allocations : Words{});

  const Definition& symbol = trace.catalog.definitions.at(operations_by_start(trace)[1].symbol);
  EXPECT_EQ(symbol.properties.at("kernel_name"), "_Z4axpyPf.kd");
  EXPECT_EQ(symbol.properties.at("sgpr_count"), "24");
  EXPECT_EQ(trace.catalog.definitions.at(symbol.parent).name, "file:///app#offset=0");
  EXPECT_EQ(trace.count_of("dropped_gpu_ops"), 3);
  EXPECT_EQ(trace.findings.size(), 1);
}

TEST_P(RocmSdk, KernelsLieOnTheRowsOfTheirStreams) {
  const Trace trace = record_host({"streams", std::to_string(GetParam())}).trace;
  Words rows;
  for (const GpuOp& op : operations_by_start(trace))
    rows.push_back(trace.catalog.queues.at(op.queue).name);
  EXPECT_THAT(rows, ElementsAre("Stream 0", "decode", "Stream 2", "Stream 3", "Queue 3", "Stream 2",
                                "Stream 4", "Copies"));
  EXPECT_EQ(described(trace, {"stream"}).back(), "0 stream=Stream 2");
}

TEST_P(RocmSdk, ScratchMemoryIsAPoolWithABlockForEachQueue) {
  const Trace trace = record_host({"scratch", std::to_string(GetParam())}).trace;
  const std::string pool = " 'scratch of MI300X (GPU 0)'";
  EXPECT_THAT(allocation_lines(trace),
              ElementsAre("allocate" + pool + " 100", "allocate" + pool + " 200", "free" + pool,
                          "allocate" + pool + " 300", "free" + pool));
  EXPECT_THAT(zone_lines(trace), Contains("hsa:scratch allocation bytes=200 queue=1"));
}

TEST(Rocm, AFailedCallHasTheNameOfItsError) {
  EXPECT_THAT(zone_lines(record_host({"errors", "10000"}).trace),
              ElementsAre("hip:hipMalloc size=0 error=hipErrorOutOfMemory",
                          "hip:hipStreamQuery stream=Stream 0",
                          "hsa:hsa_queue_create error=HSA_STATUS_ERROR_OUT_OF_RESOURCES",
                          "hsa:hsa_signal_wait_relaxed", "rccl:ncclGroupEnd",
                          "rccl:ncclGroupEnd error=ncclRemoteError"));
}

TEST(Rocm, AKernelOfRcclHasTheBytesAndRanksOfItsCalls) {
  const Trace trace = record_host({"collectives", "10000"}).trace;
  EXPECT_THAT(described(trace, {"Collective name", "Group size", "rank"}),
              ElementsAre("400 Collective name=ncclAllReduce Group size=4 rank=3",
                          "80 Collective name=ncclAllToAll Group size=4 rank=3", "0 ",
                          "64 Collective name=ncclAllGather Group size=2 rank=1",
                          "24 Collective name=ncclSendRecv Group size=4 rank=3", "0 "));
  const std::vector<GpuOp> ops = operations_by_start(trace);
  const auto comm_of = [&](size_t index) { return text_of(ops.at(index).args, "comm"); };
  EXPECT_EQ(comm_of(0), comm_of(4));
  EXPECT_THAT(comm_of(3), testing::AllOf(testing::SizeIs(8), testing::Ne(comm_of(0))));
  EXPECT_THAT(zone_lines(trace),
              Contains("rccl:ncclSend comm=" + comm_of(0) + " bytes=20 ranks=4 to=2"));
}

TEST(Rocm, RanksAgreeOnTheirCommunicatorAndTheLateOneIsNamed) {
  const Scratch scratch;
  const std::string path = scratch / "job.skein";
  run({skein_path(), "record", "-o", path, "--require", "rocm", "--", "sh", "-c",
       R"(for rank in 0 1 2; do WORLD_SIZE=3 RANK=$rank "$0" rank 10000; done)",
       program_path("rocm_host")});
  const Trace trace = load_trace(path);
  const Words lines = described(trace, {"comm", "Group size"});
  ASSERT_EQ(lines.size(), 60);
  EXPECT_THAT(lines, testing::Each(lines[0]));
  EXPECT_THAT(run({skein_path(), "report", path}).out, HasSubstr("The straggler is rank 2"));
}

TEST(Rocm, KernelsHaveTheCountersThatWereAskedFor) {
  const Words keys = {"counter.SQ_WAVES", "counter.FETCH_SIZE", "counter.WRITE_SIZE"};
  const auto with = [](const char* names, const char* version = "10000") {
    return record_host({"counters", version}, {"--gpu-counters", names}).trace;
  };
  const Trace trace = with("WRITE_SIZE,SQ_WAVES,SQ_WAVEZ");
  EXPECT_THAT(described(trace, keys),
              ElementsAre("0 counter.SQ_WAVES=2 counter.WRITE_SIZE=6",
                          "0 counter.SQ_WAVES=4 counter.WRITE_SIZE=12", "0 "));
  EXPECT_THAT(trace.finding_lines(),
              testing::UnorderedElementsAre(HasSubstr("no counter 'SQ_WAVEZ'"),
                                            HasSubstr("did not come in time")));

  const Trace too_many = with("SQ_WAVES,FETCH_SIZE,WRITE_SIZE");
  EXPECT_THAT(described(too_many, keys), ElementsAre("0 ", "0 ", "0 "));
  EXPECT_THAT(too_many.finding_lines(), ElementsAre(HasSubstr("ask for fewer")));
  EXPECT_THAT(with("SQ_WAVES", "600").finding_lines(), ElementsAre(HasSubstr("needs ROCm 7")));
  EXPECT_THAT(described(record_host({"counters", "10000"}).trace, keys),
              ElementsAre("0 ", "0 ", "0 "));
}

TEST(Rocm, ForkedChildrenKeepTheirKernelsAndRepeatNoneOfTheirParents) {
  const auto [outcome, trace] = record_host({"forks", "10000"});
  std::map<std::string, int> counts;
  for (const auto& [name, totals] : totals_of(trace)) counts[name] = totals.first;
  EXPECT_EQ(counts, (std::map<std::string, int>{{"parent", 5}, {"child", 3000}, {"worker", 3000}}));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST(Rocm, ARealCaptureReplayedGivesItsOwnTotals) {
  REQUIRE_CORPUS();
  const std::string capture = in_corpus("rocprofv3-json/kernels.json.gz");
  const Scratch scratch;
  write_file(scratch / "capture.json", run({"gzip", "-dc", capture}).out);
  const auto [outcome, trace] = record_host({"replay", scratch / "capture.json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(trace.events.gpu_ops.size(), 43'915);
  EXPECT_EQ(totals_of(trace), totals_of(load_trace(capture)));
  EXPECT_THAT(trace.catalog.devices.begin()->name, HasSubstr("MI350X"));
}

TEST(Rocm, DeclinesAnSdkWithOtherLayouts) {
  const auto [outcome, trace] = record_host({"everything", "20000"});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(trace.zones, IsEmpty());
  EXPECT_THAT(trace.finding_lines(), Contains(HasSubstr("knows rocprofiler-sdk 0.4 to 1.x")));
}

// A runtime that is told of a tool and cannot find the SDK aborts.
TEST(Rocm, TheToolIsNamedOnlyWhereTheSdkIsFound) {
  const Scratch scratch;
  const Words command = {"env",         "-i", "ROCM_PATH=" + scratch.path(), skein_path(),
                         "record",      "-o", scratch / "t.skein",           "--",
                         "/usr/bin/env"};
  EXPECT_THAT(run(command).out, testing::Not(HasSubstr("ROCP_TOOL_LIBRARIES")));
  run({"mkdir", scratch / "lib"});
  write_file(scratch / "lib/librocprofiler-sdk.so.1", "");
  EXPECT_THAT(run(command).out,
              HasSubstr("ROCP_TOOL_LIBRARIES=" + in_build("lib/skein/libskein-rocm.so")));
}

}  // namespace
}  // namespace skein::test
