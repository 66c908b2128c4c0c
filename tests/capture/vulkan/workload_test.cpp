// Small programs of our own, on each software driver, with the validation layer below Skein's.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <map>
#include <thread>

#include "setup.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::SizeIs;
using testing::UnorderedElementsAre;

std::string spin(int groups) {
  return "kernel 'spin' groups_x=" + std::to_string(groups) + " groups_y=1 groups_z=1";
}

size_t unfinished_ranges(const Trace& trace) {
  return std::ranges::count(trace.events.gpu_ranges, true, &GpuRange::unfinished);
}

// SwiftShader has no calibrated timestamps, and writes 2 for "available".
class Workload : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!driver().empty(), GetParam());
    REQUIRE_TOOL(has_validation(), "vulkan-validationlayers");
  }

  static std::string driver() { return GetParam() == "lavapipe" ? lavapipe() : swiftshader(); }

  // Checks what holds for every scenario, and that each dispatch that ran is accounted for.
  static Trace record_valid(const Words& arguments, uint64_t untimed = 0,
                            const Words& validation = validated()) {
    Recording recording = record(on_driver(driver()) + validation + workload(arguments));
    const Trace& trace = recording.trace;
    EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.err;
    EXPECT_THAT(validation_messages(recording.outcome), IsEmpty()) << recording.outcome.out;
    EXPECT_THAT(
        recording.outcome.out,
        HasSubstr(std::to_string(count_of(trace, GpuOpKind::kernel) + untimed) + " dispatches"));
    EXPECT_EQ(trace.count_of("gpu_untimed"), untimed);
    EXPECT_THAT(trace.finding_lines(), SizeIs(untimed == 0 ? 0 : 1));
    EXPECT_EQ(unfinished_ranges(trace), 0);
    expect_sound_timing(trace);
    return std::move(recording.trace);
  }
};

INSTANTIATE_TEST_SUITE_P(On, Workload, testing::Values("lavapipe", "swiftshader"),
                         [](const auto& test) { return test.param; });

TEST_P(Workload, NamesKernelsByDebugNameOrElseByCodeAndConstants) {
  const auto lines = operation_lines(record_valid({"kernels"}));
  const auto unnamed = MatchesRegex("kernel 'main#[0-9a-f]{8}' groups_x=1 groups_y=1 groups_z=1");
  ASSERT_THAT(lines, ElementsAre(spin(5), "kernel 'spin' groups_x=2 groups_y=3 groups_z=4",
                                 "kernel 'spin'", unnamed, unnamed, unnamed));
  EXPECT_NE(lines[3], lines[4]);
  EXPECT_EQ(lines[3], lines[5]);
}

TEST_P(Workload, SizesEveryKindOfTransfer) {
  const Words expected{
      "fill 'fill buffer' 4000",
      "copy 'update buffer' 12",
      "copy 'copy buffer' 120 regions=2",
      "copy 'copy buffer' 300 regions=1",
      "fill 'clear image' 1024 regions=1",
      "copy 'copy buffer to image' 32 regions=1",
      "copy 'copy image' 32 regions=1",
      "copy 'blit image' 32 regions=1",
      "copy 'resolve image' 32 regions=1",
      "copy 'copy image to buffer' 32 regions=1",
      "copy 'copy buffer to image' 64 regions=1",
      "copy 'copy image' 64 regions=1",
      "copy 'blit image' 64 regions=1",
      "copy 'resolve image' 64 regions=1",
      "copy 'copy image to buffer' 64 regions=1",
  };
  EXPECT_EQ(operation_lines(record_valid({"transfers"})), expected);
}

TEST_P(Workload, TimesPassesWithSecondariesMultiviewAndDynamicRendering) {
  EXPECT_THAT(
      operation_lines(record_valid({"passes"})),
      ElementsAre("pass 'render pass 10x8' width=10 height=8", "pass 'stereo' width=12 height=8",
                  "pass 'render pass 16x8' width=16 height=8"));
}

TEST_P(Workload, JoinsAPassThatIsSuspendedAcrossCommandBuffers) {
  EXPECT_THAT(operation_lines(record_valid({"suspended_pass"})),
              ElementsAre(spin(1), "pass 'render pass 16x8' width=16 height=8", spin(2)));
}

TEST_P(Workload, RecordsTheCallsThatMatterAsZones) {
  const Trace trace = record_valid({"once"});
  Words calls;
  for (const ZoneRow& zone : trace.zones) {
    EXPECT_EQ(zone.where.category, "vulkan");
    calls.push_back(std::string(zone.where.name) + "(" + describe(zone.arguments) + ")");
  }
  EXPECT_THAT(calls, ElementsAre("vkAllocateMemory(bytes=4096 memory_type=0)",
                                 "vkCreateComputePipelines(pipelines=1)",
                                 "vkQueueSubmit(batches=1 command_buffers=1)",
                                 "vkWaitForFences(fences=1 all=true)", "vkQueueWaitIdle()",
                                 "vkDeviceWaitIdle()"));
}

TEST_P(Workload, TimesEachRunOfACommandBuffer) {
  const Trace trace = record_valid({"resubmit"});
  EXPECT_THAT(trace.events.gpu_ops, SizeIs(100));
  EXPECT_THAT(trace.events.gpu_ops, Each(testing::Field(&GpuOp::duration, testing::Gt(0))));
  EXPECT_THAT(trace.events.gpu_ranges, SizeIs(100));
}

TEST_P(Workload, KeepsTheOrderOfALongCommandBuffer) {
  const auto lines = operation_lines(record_valid({"long_buffer"}));
  ASSERT_THAT(lines, SizeIs(2100));
  for (int i = 0; i < 2100; ++i) ASSERT_EQ(lines[i], spin(i % 7 + 1));
}

TEST_P(Workload, TimesSimultaneousRunsApart) {
  const Trace trace = record_valid({"simultaneous"}, 0, validated_without_synchronization());
  EXPECT_THAT(trace.events.gpu_ops, SizeIs(7));
  EXPECT_THAT(trace.events.gpu_ranges, SizeIs(4));
}

TEST_P(Workload, TimesEachRunOfASecondary) {
  EXPECT_THAT(operation_lines(record_valid({"secondaries"})),
              ElementsAre(spin(1), spin(2), spin(3), spin(2), spin(4), spin(2)));
}

TEST_P(Workload, NamesAKernelAfterItsShader) {
  EXPECT_THAT(operation_lines(record_valid({"named_shader"})),
              ElementsAre(testing::StartsWith("kernel 'softmax.comp#")));
}

TEST_P(Workload, MakesRangesOfLabelsOnQueuesAndInCommandBuffers) {
  EXPECT_THAT(range_lines(record_valid({"labels"}), GpuRangeKind::label),
              UnorderedElementsAre("frame: 1 2 3", "shadows: 1 2", "near: 2", "here:", "empty:"));
}

// Room for them is made once a pass has shown that it needs some.
TEST_P(Workload, TimesLabelsInsideAPass) {
  const Trace trace = record_valid({"labels_in_pass"});
  const std::vector<GpuOp> passes = operations_by_start(trace);
  ASSERT_THAT(passes, SizeIs(2));
  std::vector<int> coarse(2);
  std::vector<int> all(2);
  for (const GpuRange& range : trace.events.gpu_ranges) {
    if (range.kind != GpuRangeKind::label) continue;
    const size_t round = range.start < passes[1].start ? 0 : 1;
    EXPECT_GE(range.start, passes[round].start);
    EXPECT_LE(range.end(), passes[round].end());
    ++all[round];
    coarse[round] += describe(range.args) == "whole_pass=true" ? 1 : 0;
  }
  EXPECT_THAT(all, ElementsAre(20, 20));
  EXPECT_EQ(coarse[1], 0);
}

// Lavapipe 22.3 crashes on a label's end that has no begin beside it, also without Skein.
TEST(Labels, MaySpanSubmitsAndNeedNotBalance) {
  REQUIRE_TOOL(!swiftshader().empty(), "SwiftShader");
  const Trace trace = record(on_driver(swiftshader()) + workload({"unbalanced_labels"})).trace;
  EXPECT_THAT(range_lines(trace, GpuRangeKind::label),
              UnorderedElementsAre("graph: 1 2 ...", "graph: 2 ...", "two submits: 1 2"));
  EXPECT_EQ(trace.count_of("gpu_label_unbalanced"), 3);
}

TEST_P(Workload, RecordsDeviceMemoryAsAllocations) {
  const Trace trace = record_valid({"once"});
  const std::vector<Allocation>& calls = trace.events.allocations;
  ASSERT_THAT(calls, SizeIs(2));
  EXPECT_EQ(calls[0].pool, trace.catalog.devices.begin()->name + ", heap 0");
  EXPECT_EQ(calls[0].bytes, 4096);
  EXPECT_EQ(calls[1].kind, AllocationKind::free);
  EXPECT_EQ(std::pair(calls[1].pool, calls[1].address), std::pair(calls[0].pool, calls[0].address));
}

TEST_P(Workload, TimesOnlySubmitsWhenAskedTo) {
  const auto [outcome, trace] =
      record(on_driver(driver()) + workload({"simultaneous"}), {"--gpu-detail", "submits"});
  EXPECT_THAT(outcome.out, HasSubstr("7 dispatches"));
  EXPECT_EQ(operation_lines(trace), Words(4, "other 'submission'"));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  expect_sound_timing(trace);
}

TEST_P(Workload, FollowsInstancesAndDevicesOnManyThreads) {
  const auto [outcome, trace] = record(on_driver(driver()) + workload({"many_devices"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::map<Key, Words> by_queue;
  for (const GpuOp& op : trace.events.gpu_ops) {
    by_queue[op.queue].push_back(describe(op.args));
    EXPECT_GE(op.start, op.launch.start);
  }
  EXPECT_THAT(by_queue, SizeIs(8));
  for (const auto& [queue, shapes] : by_queue) EXPECT_EQ(shapes, Words(25, shapes[0]));
  EXPECT_EQ(trace.catalog.devices.size(), 1);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST_P(Workload, LetsAProgramSubmitFirstAndSignalLater) {
  const Trace trace = record_valid({"signal_later"}, 0, validated_without_synchronization());
  EXPECT_THAT(trace.events.gpu_ops, SizeIs(15));
}

TEST_P(Workload, LeavesABatchAloneWhoseChainListsItsCommandBuffers) {
  const Trace trace = record_valid({"extended_batch"}, 1);
  EXPECT_THAT(operation_lines(trace), ElementsAre(spin(1), spin(3)));
  EXPECT_THAT(trace.finding_lines(), ElementsAre(HasSubstr("pNext")));
}

TEST_P(Workload, WorksUnderVulkanOnePointZero) {
  EXPECT_THAT(operation_lines(record_valid({"once", "1.0"})), ElementsAre(spin(1)));
}

TEST_P(Workload, ShowsOneDeviceToProcessesOfDifferentVersions) {
  const Trace trace = record(on_driver(driver()) +
                             Words{"sh", "-c", R"("$0" once 1.0 && "$0" once)"} + workload({}))
                          .trace;
  EXPECT_EQ(trace.catalog.devices.size(), 1);
  EXPECT_EQ(trace.catalog.queues.size(), 2);
}

TEST_P(Workload, DeliversFinishedWorkWhenTheDeviceIsNeverDestroyed) {
  const auto [outcome, trace] = record(on_driver(driver()) + workload({"exit_undestroyed"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(trace.events.gpu_ops, SizeIs(20));
  EXPECT_EQ(unfinished_ranges(trace), 1);
  expect_sound_timing(trace);
}

TEST_P(Workload, DeliversFinishedWorkBeforeASuddenExit) {
  const Trace trace = record(on_driver(driver()) + workload({"exit_suddenly"})).trace;
  EXPECT_THAT(trace.events.gpu_ops, SizeIs(20));
}

TEST_P(Workload, StreamsResultsAndLeavesAnUnfinishedRangeWhenKilled) {
  const Scratch scratch;
  const std::string path = scratch / "killed.skein";
  Child recorder(Words{skein_path(), "record", "-o", path, "--"} + on_driver(driver()) +
                 workload({"hang"}));
  recorder.await_output("is waiting");
  while (load_trace(path).events.gpu_ops.empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  kill(std::stoi(recorder.output()), SIGKILL);
  recorder.wait();

  const Trace trace = load_trace(path);
  EXPECT_THAT(operation_lines(trace), ElementsAre(spin(1)));
  const auto submits = trace.zones_named("vkQueueSubmit");
  ASSERT_THAT(submits, SizeIs(2));
  ASSERT_THAT(trace.events.gpu_ranges, SizeIs(2));
  for (const GpuRange& range : trace.events.gpu_ranges) {
    EXPECT_EQ(range.launch_id, submits[range.unfinished ? 1 : 0].id);
  }
}

TEST_P(Workload, BlocksSignalsOnItsOwnThreadAlone) {
  const Outcome outcome = record(on_driver(driver()) + workload({"signal_mask"})).outcome;
  EXPECT_THAT(outcome.out, HasSubstr("main 00000000"));
  // All of the standard signals but SIGKILL and SIGSTOP.
  EXPECT_THAT(outcome.out, testing::ContainsRegex("layer [7f]ffbfeff"));
}

// Otherwise it would not see what the layer adds, and its silence would prove nothing.
TEST_P(Workload, HasTheValidationLayerBelowSkeins) {
  const std::string log = record(on_driver(driver()) + validated() +
                                 Words{"VK_LOADER_DEBUG=layer"} + workload({"once"}))
                              .outcome.err;
  const size_t stack = log.find("vkCreateDevice layer callstack");
  const size_t validation = log.find("VK_LAYER_KHRONOS_validation", stack);
  ASSERT_NE(validation, std::string::npos) << log;
  EXPECT_LT(log.find("VK_LAYER_SKEIN_capture", stack), validation);
}

}  // namespace
}  // namespace skein::test
