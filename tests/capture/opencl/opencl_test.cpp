// The OpenCL layer on PoCL, whose own trace is the judge of other people's programs.
#include <filesystem>
#include <map>
#include <sstream>

#include "capture/support.hpp"

namespace skein::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

constexpr const char* pocl = "/etc/OpenCL/vendors/pocl.icd";

class OpenCl : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(std::filesystem::exists(pocl), "pocl-opencl-icd"); }

  // The driver leaks.
  [[nodiscard]] Words on_pocl() const {
    return {"env", std::string("OCL_ICD_VENDORS=") + pocl, "POCL_CACHE_DIR=" + scratch.path(),
            "LSAN_OPTIONS=detect_leaks=0"};
  }

  [[nodiscard]] Words workload(const char* scenario) const {
    return on_pocl() + Words{program_path("opencl_workload"), scenario};
  }

  static Recording record_sound(const Words& command) {
    Recording recording = record(command, {"--require", "opencl"});
    EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.out << recording.outcome.err;
    EXPECT_THAT(recording.trace.finding_lines(), IsEmpty());
    for (const GpuOp& op : recording.trace.events.gpu_ops) {
      EXPECT_EQ(op.launch.kind, AnchorKind::zone);
      EXPECT_GE(op.start, op.launch.start);
    }
    return recording;
  }

  // Returns the program's output.
  [[nodiscard]] Outcome expect_kernels(const Words& command, size_t expected) const {
    const std::string path = scratch / "pocl.txt";
    const auto [outcome, trace] =
        record_sound(on_pocl() + sanitizer_runtime() +
                     Words{"POCL_TRACING=text", "POCL_TRACING_OPT=" + path} + command);
    size_t in_pocl = 0;
    std::istringstream lines(read_file(path));
    for (std::string line; std::getline(lines, line);) {
      in_pocl += line.find("ndrange_kernel | complete") != std::string::npos ? 1 : 0;
    }
    EXPECT_EQ(in_pocl, expected);
    EXPECT_EQ(count_of(trace, GpuOpKind::kernel), expected);
    return outcome;
  }

  Scratch scratch;
};

TEST_F(OpenCl, AZoneOfTracysLiesOverTheCommandOfItsEvent) {
  const Trace trace = record_sound(on_pocl() + Words{program_path("opencl_tracy")}).trace;
  ASSERT_THAT(trace.events.gpu_ops, SizeIs(3));
  ASSERT_THAT(trace.events.gpu_ranges, ElementsAre(testing::Field(&GpuRange::name, "upload"),
                                                   testing::Field(&GpuRange::name, "download")));
  for (const GpuRange& zone : trace.events.gpu_ranges) {
    const GpuOp& op = trace.events.gpu_ops[zone.name == "upload" ? 0 : 2];
    EXPECT_EQ(std::tie(zone.queue, zone.start, zone.duration),
              std::tie(op.queue, op.start, op.duration));
  }
}

TEST_F(OpenCl, ServesALoaderThatWantsTheNewerEntryPoints) {
  const Trace trace = record_sound(on_pocl() + Words{program_path("opencl_new_loader")}).trace;
  EXPECT_EQ(count_of(trace, GpuOpKind::fill), 2);
}

TEST_F(OpenCl, KeepsFinishedWorkInASuddenExit) {
  EXPECT_EQ(count_of(record(workload("sudden_exit")).trace, GpuOpKind::kernel), 101);
}

TEST_F(OpenCl, RecordsEachKindOfCommandWithItsSizeAndLaunch) {
  const Trace trace = record_sound(workload("commands")).trace;
  EXPECT_THAT(operation_lines(trace),
              ElementsAre("copy 'write buffer' 100", "fill 'fill buffer' 400",
                          "copy 'copy buffer' 60", "copy 'copy buffer' 64",
                          "kernel 'count' grid_size_x=8 grid_size_y=4 grid_size_z=1 "
                          "workgroup_size_x=2 workgroup_size_y=2 workgroup_size_z=1",
                          "copy 'copy buffer to image' 16", "other 'map buffer'", "other 'unmap'",
                          "copy 'read buffer' 4"));
  EXPECT_THAT(
      launch_names(trace),
      ElementsAre("clEnqueueWriteBuffer", "clEnqueueFillBuffer", "clEnqueueCopyBuffer",
                  "clEnqueueCopyBufferRect", "clEnqueueNDRangeKernel", "clEnqueueCopyBufferToImage",
                  "clEnqueueMapBuffer", "clEnqueueUnmapMemObject", "clEnqueueReadBuffer"));
  EXPECT_THAT(
      zone_lines(trace),
      testing::IsSupersetOf({"opencl:clBuildProgram", "opencl:clFinish",
                             "opencl:clEnqueueReadBuffer result=-30 error=CL_INVALID_VALUE"}));
  EXPECT_THAT(zone_lines(trace),
              testing::Contains("opencl:clCreateKernel result=-46 error=CL_INVALID_KERNEL_NAME"));
  EXPECT_THAT(
      zone_lines(trace),
      testing::Contains("opencl:clSetKernelArg index=5 result=-49 error=CL_INVALID_ARG_INDEX"));
  EXPECT_NE(trace.events.gpu_ops.at(0).stack, StackId{});
  EXPECT_THAT(trace.events.gpu_ranges, IsEmpty());

  const std::string pool = "'" + trace.catalog.devices.begin()->name + ", buffers'";
  EXPECT_THAT(allocation_lines(trace),
              ElementsAre("allocate " + pool + " 4", "allocate " + pool + " 4096",
                          "allocate " + pool + " 8192", "allocate " + pool + " 64", "free " + pool,
                          "free " + pool, "free " + pool));
}

TEST_F(OpenCl, FollowsAQueueThatRunsOutOfOrder) {
  const Trace trace = record_sound(workload("out_of_order")).trace;
  const std::vector<GpuOp> operations = operations_by_start(trace);
  ASSERT_THAT(operation_lines(trace),
              ElementsAre(HasSubstr("grid_size_x=2"), HasSubstr("grid_size_x=1"), testing::_));
  EXPECT_LT(operations[1].launch.start, operations[0].launch.start);
  EXPECT_GE(operations[1].start - operations[0].end(), 29'000'000);
  EXPECT_THAT(trace.catalog.queues.at(operations[0].queue).name, StartsWith("out-of-order"));
}

TEST_F(OpenCl, TheProgramCannotTellThatProfilingIsOn) {
  const Outcome alone = run(workload("suspicious"));
  ASSERT_THAT(alone.out, AllOf(HasSubstr("timing -7"), HasSubstr("timing 0")));
  const auto [outcome, trace] = record_sound(workload("suspicious"));
  EXPECT_EQ(outcome.out, alone.out);
  EXPECT_EQ(count_of(trace, GpuOpKind::kernel), 4);
}

// The two clocks may differ in rate, by what NTP can slew.
TEST_F(OpenCl, DurationsAreThoseThatTheProgramMeasures) {
  const auto [outcome, trace] = record_sound(workload("self_timed"));
  const std::vector<GpuOp> operations = operations_by_start(trace);
  ASSERT_THAT(operations, SizeIs(21));
  std::istringstream own(outcome.out);
  for (const GpuOp& op : std::span(operations).first(20)) {
    double measured = 0;
    own >> measured;
    EXPECT_NEAR(static_cast<double>(op.duration), measured, 2 + measured / 100);
  }
}

TEST_F(OpenCl, KeepsTheQueuesOfManyThreadsApart) {
  const auto [outcome, trace] = record_sound(workload("threads"));
  EXPECT_EQ(outcome.out, "1000 dispatches\n");
  std::map<Key, Words> by_queue;
  for (const GpuOp& op : trace.events.gpu_ops) {
    if (op.kind == GpuOpKind::kernel) by_queue[op.queue].push_back(describe(op.args));
  }
  EXPECT_THAT(by_queue, SizeIs(4));
  for (const auto& [queue, shapes] : by_queue) EXPECT_EQ(shapes, Words(250, shapes[0]));
}

TEST_F(OpenCl, WorkThatNeverRunsStaysUnfinishedAndTheProgramExits) {
  const auto [outcome, trace] = record(workload("stuck"));
  EXPECT_EQ(outcome.out, "1 dispatches\n");
  EXPECT_EQ(count_of(trace, GpuOpKind::kernel), 1);
  EXPECT_EQ(trace.count_of("unfinished_gpu_work"), 1);
}

using OpenClPrograms = OpenCl;

TEST_F(OpenClPrograms, FfmpegSharpensToTheSameHash) {
  REQUIRE_TOOL(on_path("ffmpeg"), "ffmpeg");
  const Words command = {
      "sh", "-c",
      "exec ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o "
      "-f lavfi -i testsrc2=s=320x240:r=30 -frames:v 30 -vf "
      "format=yuv420p,hwupload,unsharp_opencl,hwdownload,format=yuv420p -f md5 -"};
  const std::string hash = md5_in(run(on_pocl() + command));
  ASSERT_THAT(hash, SizeIs(36));
  EXPECT_EQ(md5_in(expect_kernels(command, 90)), hash);
}

TEST_F(OpenClPrograms, ClpeakMeasuresLatency) {
  REQUIRE_TOOL(on_path("clpeak"), "clpeak");
  EXPECT_THAT(expect_kernels({"clpeak", "--kernel-latency"}, 20'002).out, HasSubstr(" us"));
}

TEST_F(OpenClPrograms, ClblastPassesItsOwnTests) {
  REQUIRE_TOOL(on_path("clblast_test_xaxpy"), "clblast-tests");
  EXPECT_THAT(expect_kernels({"clblast_test_xaxpy"}, 144).out, HasSubstr("0 test(s) failed"));
}

}  // namespace
}  // namespace skein::test
