// The CUDA source, driven by a program through a stand-in for the parts of CUPTI that need a
// driver.
#include <csignal>
#include <filesystem>
#include <thread>

#include "capture/cuda/setup.hpp"

namespace skein::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void expect_everything(const Trace& trace) {
  const std::string shape =
      "grid=[80, 1, 1] block=[256, 1, 1] registers per thread=32 shared memory=1536";
  EXPECT_THAT(operation_lines(trace),
              ElementsAre("copy 'Memcpy HtoD (Pinned -> Device)' 4096", "fill 'Memset (Device)' 64",
                          "kernel 'void axpy<float>(float, float*)' " + shape,
                          "kernel 'node' " + shape + " graph id=3 graph node id=31",
                          "copy 'Memcpy PtoP (Device -> Device)' 128 graph id=3 graph node id=32"));
  EXPECT_THAT(launch_names(trace), ElementsAre("cudaMemcpyAsync", "cuMemsetD8", "cudaLaunchKernel",
                                               "cudaGraphLaunch", "cudaGraphLaunch"));
  for (const GpuOp& op : trace.events.gpu_ops) {
    EXPECT_EQ(op.duration, 5000);
    EXPECT_GE(op.start, op.launch.start);
    EXPECT_LE(op.end(), op.launch.start + op.launch.duration);
    EXPECT_EQ(trace.catalog.queues.at(op.queue).name, "stream 7");
  }
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST(Cuda, RecordsCallsKernelsGraphsCopiesFillsAndMemory) {
  const Trace trace = record(host("everything"), {"--require", "cuda"}).trace;
  expect_everything(trace);
  EXPECT_THAT(zone_lines(trace),
              ElementsAre("cuda_runtime:cudaMalloc", "cuda_runtime:cudaMemcpyAsync",
                          "cuda_driver:cuMemsetD8", "cuda_runtime:cudaLaunchKernel",
                          ">cuda_driver:cuLaunchKernel", "cuda_runtime:cudaGraphLaunch",
                          "cuda_runtime:cudaFree"));
  EXPECT_THAT(allocation_lines(trace),
              ElementsAre("allocate 'NVIDIA H100 (GPU-1a000000), Device' 4096",
                          "free 'NVIDIA H100 (GPU-1a000000), Device'"));
  EXPECT_EQ(trace.events.allocations.at(0).thread, trace.zones.at(0).thread);
  const Definition& symbol = trace.catalog.definitions.at(operations_by_start(trace).at(2).symbol);
  EXPECT_EQ(symbol.properties.at("kernel_name"), "_Z4axpyIfEvT_PS0_");
}

TEST(Cuda, MapsTheWallClockOfACuptiThatTakesNoOther) {
  expect_everything(record(host("everything", "own_clock")).trace);
}

TEST(Cuda, CountsDroppedAndUnfinishedRecordsAtExit) {
  const Trace trace = record(host("lossy")).trace;
  EXPECT_THAT(operation_lines(trace), ElementsAre(HasSubstr("'kept'")));
  EXPECT_EQ(trace.count_of("dropped_gpu_ops"), 12);
  EXPECT_EQ(trace.count_of("gpu_untimed"), 1);
}

TEST(Cuda, ProfilerStartAndStopChooseTheStretch) {
  EXPECT_THAT(operation_lines(record(host("windowed"), {"--paused"}).trace),
              ElementsAre(HasSubstr("'measured'")));
}

TEST(Cuda, OneProcessThatStopsLeavesTheOthersRecorded) {
  const Trace running = record(host("two_ranks")).trace;
  Counts expected{{"before_the_other", 1}, {"warm_up", 1}, {"measured", 1}, {"after_the_other", 1}};
  EXPECT_EQ(kernels_of(running), expected);
  EXPECT_EQ(kernels_of(record(host("two_ranks"), {"--paused"}).trace), expected);
}

TEST(Cuda, CostsNothingWhilePausedAndMissesNothingAfter) {
  const auto [outcome, trace] = record(host("paused"), {"--paused"});
  EXPECT_EQ(outcome.out, "paused: 0\nresumed: 50\npaused again: 0\n") << outcome.err;
  EXPECT_EQ(kernels_of(trace), (Counts{{"resumed", 10}}));
  EXPECT_EQ(trace.count_of("gpu_unidentified"), 0);
}

TEST(Cuda, KeepsFinishedWorkOnceHoweverAProcessEnds) {
  for (const char* scenario : {"worker", "quick_worker", "hardened_worker", "killed_after_waiting",
                               "killed_after_polling", "waiting_children", "main_thread_ends"}) {
    EXPECT_EQ(kernels_of(record(host(scenario)).trace), (Counts{{"work", 101}})) << scenario;
  }
}

TEST(Cuda, AProgramThatWaitsOftenLeavesMostFlushesToAnotherThread) {
  const auto [outcome, trace] = record(host("waits_often"));
  EXPECT_LT(std::stoi(outcome.out), 1000);
  EXPECT_EQ(kernels_of(trace), (Counts{{"work", 2000}}));
}

Words one_after_another(const char* first, const char* second) {
  const char* both = R"(for scenario in "$1" "$2"; do "$0" "$scenario"; done)";
  Words command = host("");
  command.resize(command.size() - 2);
  return command + Words{"sh", "-c", both, program_path("cuda_host"), first, second};
}

TEST(Cuda, AProcessThatEndsWithoutStoppingHasStopped) {
  EXPECT_EQ(kernels_of(record(one_after_another("never_stops", "windowed"), {"--paused"}).trace),
            (Counts{{"unstopped", 1}, {"measured", 1}}));
}

TEST(Cuda, TheGapOfAStopOutlivesASuddenEnd) {
  for (const char* scenario : {"exits_while_stopped", "killed_while_stopped"}) {
    const Trace trace = record(host(scenario)).trace;
    EXPECT_THAT(unwatched_stretches(trace), testing::SizeIs(1)) << scenario;
  }
}

TEST(Cuda, TriesEveryCuptiUntilOneAccepts) {
  if (std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "the real one would work here";
  const Scratch scratch;
  std::filesystem::create_directory(scratch / "lib64");
  std::filesystem::create_symlink(REAL_CUPTI, scratch / "lib64/libcupti.so.13");
  std::filesystem::create_symlink(in_build("tests/lib/libcupti_stand_in.so"),
                                  scratch / "lib64/libcupti.so.12");
  const Trace trace = record({"env", "LSAN_OPTIONS=detect_leaks=0", "CUDA_HOME=" + scratch.path(),
                              program_path("cuda_bare_host")})
                          .trace;
  EXPECT_THAT(trace.finding_lines(), ElementsAre(HasSubstr("The program started CUDA")));
}

Words devices_after(const char* first, const char* second) {
  const Trace trace = record(one_after_another(first, second)).trace;
  Words names;
  for (const Device& device : trace.catalog.devices) names.push_back(device.name);
  return names;
}

TEST(Cuda, TellsGpusApartWhoseRecordsComeLateOrNever) {
  EXPECT_THAT(
      devices_after("late_device_1", "late_device_2"),
      testing::UnorderedElementsAre("NVIDIA H100 (GPU-01000000)", "NVIDIA H100 (GPU-02000000)"));
  EXPECT_THAT(devices_after("late_device_1", "late_device_1"), testing::SizeIs(1));
  EXPECT_THAT(devices_after("no_device", "no_device"), testing::SizeIs(2));
}

TEST(Cuda, LeavesOutTrivialCallsInAllTheirSpellings) {
  EXPECT_THAT(zone_lines(record(host("trivial_calls")).trace),
              ElementsAre("cuda_runtime:cudaStreamSynchronize"));
}

TEST(Cuda, CountsGraphsThatKernelsMayLaunch) {
  EXPECT_EQ(record(host("device_graph")).trace.count_of("gpu_work_unseen"), 1);
}

TEST(Cuda, LeavesAloneTheReleaseThatCrashesWhenFlushed) {
  const auto [outcome, trace] = record(host("everything", "13.0.48"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(trace.finding_lines(), Contains(HasSubstr("13.0.85")));
}

TEST(Cuda, HasABufferForOldReleasesWhenMemoryRunsOut) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer ends the program if it cannot map memory";
  const auto [outcome, trace] = record(host("out_of_memory", "12.8"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(kernels_of(trace), (Counts{{"first", 1}, {"with no memory left", 1}}));
}

TEST(Cuda, FlushesWhileTheProgramRunsSoAKillLosesNothing) {
  const Scratch scratch;
  const std::string path = scratch / "killed.skein";
  Child recorder(Words{skein_path(), "record", "-o", path, "--"} + host("hang"));
  recorder.await_output("is waiting");
  while (load_trace(path).events.gpu_ops.empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  kill(std::stoi(recorder.output()), SIGKILL);
  recorder.wait();
  EXPECT_THAT(operation_lines(load_trace(path)), ElementsAre(HasSubstr("before_the_hang")));
}

TEST(Cuda, StepsAsideForAnotherProfiler) {
  const auto [outcome, trace] = record(host("everything", "taken"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(trace.zones, IsEmpty());
  EXPECT_THAT(trace.finding_lines(), Contains(HasSubstr("Another profiler holds CUPTI")));
  EXPECT_EQ(record(host("everything", "taken"), {"--require", "cuda"}).outcome.status, 125);
}

TEST(Cuda, SaysWhenCuptiIsMissing) {
  const auto [outcome, trace] =
      record({"env", "SKEIN_CUPTI=/nowhere/libcupti.so", program_path("cuda_bare_host")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(trace.finding_lines(), Contains(HasSubstr("/nowhere/libcupti.so")));
}

TEST(Cuda, ChoosesTheCuptiThatTheProgramHasLoaded) {
  if (std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "the real one would work here";
  const Trace trace =
      record({"env", "LSAN_OPTIONS=detect_leaks=0", program_path("cuda_host"), "everything"}).trace;
  const std::string folder = std::filesystem::path(REAL_CUPTI).parent_path();
  EXPECT_THAT(trace.finding_lines(), Contains(testing::AllOf(HasSubstr(folder + "/libcupti.so"),
                                                             HasSubstr("CUPTI_ERROR"))));
}

}  // namespace
}  // namespace skein::test
