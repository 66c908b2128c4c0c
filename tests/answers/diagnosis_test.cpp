#include <filesystem>

#include "answers/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using namespace testing;

// "cause|subject" of each.
Rows causes_in(const std::function<void(Simulation&)>& step) {
  Simulation program;
  for (int i = 0; i < 200; ++i) step(program);
  program.wait();
  return fields_of(program.report()["diagnosis"], {"cause", "subject"});
}

TEST(Diagnosis, InventsNothingForAHealthyRun) {
  EXPECT_THAT(causes_in([](Simulation& program) {
                program.work("prepare", 300 * us);
                program.launch("upload", 40 * us, GpuOpKind::copy);
                program.launch("sgemm", 900 * us);
                program.launch("elementwise_kernel", 100 * us);
              }),
              IsEmpty());
}

TEST(Diagnosis, NamesSmallKernelsThatTheHostCannotKeepUpWith) {
  EXPECT_THAT(causes_in([](Simulation& program) {
                program.work("dispatch", 15 * us);
                program.launch("elementwise_kernel", 3 * us);
              }),
              ElementsAre("launch_bound|dispatch"));
}

TEST(Diagnosis, NamesCopies) {
  EXPECT_THAT(causes_in([](Simulation& program) {
                program.launch("upload", 900 * us, GpuOpKind::copy);
                program.launch("sgemm", 300 * us);
              }),
              ElementsAre("copy_bound|upload"));
}

TEST(Diagnosis, NamesANeedlessWaitAndNotTheWorkAfterIt) {
  EXPECT_THAT(causes_in([](Simulation& program) {
                program.work("prepare", 1500 * us);
                program.launch("sgemm", 2000 * us);
                program.wait();
              }),
              ElementsAre("synchronisation|cudaStreamSynchronize"));
}

TEST(Diagnosis, NamesAStallAheadOfTheWaitBeforeIt) {
  EXPECT_THAT(causes_in([](Simulation& program) {
                program.work("load batch", 9000 * us);
                program.launch("sgemm", 2000 * us);
                program.wait();
              }),
              ElementsAre("host_stall|load batch", StartsWith("synchronisation")));
}

TEST(Diagnosis, TellsAFirstCallFromTheAllocatorsStalls) {
  EXPECT_THAT(causes_in([](Simulation& program) {
                program.work("cudaMalloc", program.now == 0 ? 2000 * ms : 800 * us);
                program.launch("sgemm", 300 * us);
              }),
              ElementsAre("start_up|cudaMalloc", "allocator|cudaMalloc"));
}

TEST(Diagnosis, DoesNotTakeAPauseForAStall) {
  Simulation program;
  program.launch("sgemm", ms);
  program.parcel().gaps.push_back({0, GapKind::paused, program.gpu_free, 50 * ms});
  program.now = program.gpu_free + 50 * ms;
  program.launch("sgemm", ms);
  EXPECT_THAT(program.report()["diagnosis"], IsEmpty());
}

TEST(Diagnosis, DoesNotTakeWhatWasCutAwayForIdleTime) {
  for (const bool waits : {false, true}) {
    Simulation program;
    program.begin(0, "run");
    program.work("set up", 900 * ms);
    for (int i = 0; i < 20; ++i) {
      program.launch("other", 9 * ms);
      if (waits) program.wait();
      program.begin(program.now, "part");
      program.launch("sgemm", ms);
      program.end(program.now);
    }
    program.end(program.now);
    const nlohmann::json report = program.report({"--within", "part"});
    EXPECT_THAT(report["diagnosis"], IsEmpty()) << waits;
    EXPECT_LT(report["devices"][0]["idle_ns"], ms) << waits;
  }
}

TEST(Diagnosis, StandsAtTheTopWithItsFigureAndSection) {
  Simulation program;
  for (int i = 0; i < 3; ++i) {
    program.launch("sgemm", ms);
    program.work("load {batch}", 10 * ms);
  }
  EXPECT_THAT(unwrapped(report_text({program.saved()})),
              ContainsRegex("% Diagnosis 1. The host stalls, and leaves the GPU idle for "
                            "18.0 ms, 86% of its "
                            "time. Of that, 100% is in load \\{batch\\};.*\\[idle\\]"));
}

TEST(Diagnosis, FindsAStallOnARealDriver) {
  const std::string example = in_build("bin/skein-example-causes");
  REQUIRE_TOOL(std::filesystem::exists(example), "OpenCL");
  if (is_sanitized()) GTEST_SKIP() << "the example leaves its objects to the driver";
  const Scratch scratch;
  ASSERT_EQ(run(recording(scratch / "t.skein", {example, "stall"})).status, 0);
  // How it ranks depends on the machine's load, since this device is the processor.
  EXPECT_THAT(
      fields_of(report_json({scratch / "t.skein", "--within", "run"})["gpu_idle"], {"name"}),
      Contains("load batch"));
}

}  // namespace
}  // namespace skein::test
