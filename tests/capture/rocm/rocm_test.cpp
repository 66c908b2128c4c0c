// The tool for rocprofiler-sdk, driven by host.cpp.
#include <map>

#include "capture/support.hpp"

namespace skein::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Recording record_host(const Words& arguments) {
  return record(Words{program_path("rocm_host")} + arguments, {"--require", "rocm"});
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
  EXPECT_THAT(zone_lines(trace),
              ElementsAre("roctx:step", ">hip:hipMalloc", ">hip:hipMemcpy",
                          ">>hsa:hsa_amd_memory_async_copy", ">hip:hipLaunchKernel"));
  ASSERT_THAT(
      operation_lines(trace),
      ElementsAre("copy 'MEMORY_COPY_DEVICE_TO_HOST' 4096 from=MI300X (GPU 0) to=EPYC (CPU 0)",
                  "kernel 'axpy(float*)' grid_size_x=1024 grid_size_y=1 grid_size_z=1 "
                  "workgroup_size_x=64 workgroup_size_y=1 workgroup_size_z=1 dispatch_id=1"));
  EXPECT_THAT(launch_names(trace), ElementsAre("hipMemcpy", "hipLaunchKernel"));
  for (const GpuOp& op : trace.events.gpu_ops) {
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
