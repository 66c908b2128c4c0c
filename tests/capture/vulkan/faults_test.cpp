// What software drivers cannot show by themselves, through the layer in fault_layer.cpp.
#include <algorithm>
#include <map>
#include <sstream>

#include "setup.hpp"

namespace skein::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

class Faults : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(!lavapipe().empty(), "lavapipe"); }

  static Recording record_with(const std::string& faults, const Words& arguments) {
    return record(on_driver(lavapipe()) + with_faults(faults) + workload(arguments));
  }
};

std::vector<Nanos> true_timestamps(const Outcome& outcome) {
  std::vector<Nanos> times;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("true ")) times.push_back(std::stoll(line.substr(5)));
  }
  std::ranges::sort(times);
  return times;
}

// Each submission has four timestamps: the inner two are its operation's.
void expect_within_bound(const Recording& recording, bool calibrated) {
  EXPECT_EQ(recording.outcome.out.find("the clock was read") != std::string::npos, calibrated);
  const Trace& trace = recording.trace;
  const std::vector<Nanos> truth = true_timestamps(recording.outcome);
  const std::vector<GpuOp> operations = operations_by_start(trace);
  ASSERT_THAT(operations, SizeIs(100));
  ASSERT_THAT(truth, SizeIs(400));
  Nanos worst = 0;
  for (size_t i = 0; i < operations.size(); ++i) {
    worst = std::max({worst, std::abs(operations[i].start - truth[4 * i + 1]),
                      std::abs(operations[i].end() - truth[4 * i + 2])});
  }
  const Nanos bound = trace.catalog.devices.begin()->clock_error;
  EXPECT_LE(worst, bound);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
  expect_sound_timing(trace);
  testing::Test::RecordProperty("error_ns", std::to_string(worst));
  testing::Test::RecordProperty("bound_ns", std::to_string(bound));
}

TEST_F(Faults, AlignsAClockThatIsOffsetScaledAndWraps) {
  expect_within_bound(record_with("clock", {"resubmit"}), true);
}

TEST_F(Faults, AlignsThatClockUnderVulkanOnePointZero) {
  expect_within_bound(record_with("clock", {"resubmit", "1.0"}), true);
}

TEST_F(Faults, AlignsThatClockWithoutCalibratedTimestamps) {
  expect_within_bound(record_with("clock no_calibration", {"resubmit"}), false);
}

TEST_F(Faults, AlignsThatClockUnderTheExtensionsNewerName) {
  expect_within_bound(record_with("clock khr_names", {"resubmit"}), true);
}

TEST_F(Faults, CountsWorkOnAQueueWithoutTimestamps) {
  const auto [outcome, trace] = record_with("no_timestamps", {"transfers"});
  EXPECT_THAT(outcome.out, HasSubstr("0 query pools"));
  EXPECT_THAT(trace.events.gpu_ops, IsEmpty());
  EXPECT_EQ(trace.count_of("gpu_untimed"), 15);
  EXPECT_THAT(trace.finding_lines(), Contains(HasSubstr("has no timestamps")));
}

TEST_F(Faults, TimesATransferQueueThroughTheHost) {
  for (const char* version : {"1.0", "1.3"}) {
    const auto [outcome, trace] = record_with("transfer_only", {"one_time_fills", version});
    EXPECT_THAT(outcome.out, testing::Not(HasSubstr("queries were copied")));
    EXPECT_THAT(operation_lines(trace), ElementsAre("fill 'fill buffer' 4", "fill 'fill buffer' 8",
                                                    "fill 'fill buffer' 12"))
        << version;
    EXPECT_THAT(trace.finding_lines(), IsEmpty());
    expect_sound_timing(trace);
  }
}

TEST_F(Faults, TimesOnlySubmissionsOfAReusableBufferOnATransferQueue) {
  const Trace trace = record_with("transfer_only", {"transfers"}).trace;
  EXPECT_THAT(operation_lines(trace), ElementsAre("other 'submission'"));
  EXPECT_EQ(trace.count_of("gpu_untimed"), 15);
  EXPECT_THAT(trace.finding_lines(), ElementsAre(HasSubstr("ONE_TIME_SUBMIT")));
}

TEST_F(Faults, KeepsTheQueuesOfTwoThreadsApart) {
  const auto [outcome, trace] = record_with("two_queues", {"both_queues", "two_queues"});
  EXPECT_THAT(outcome.out, HasSubstr("400 dispatches"));
  std::map<std::string, int> counts;
  for (const GpuOp& op : trace.events.gpu_ops) {
    ++counts[trace.catalog.queues.at(op.queue).name + " " + describe(op.args.first(1))];
    EXPECT_GE(op.start, op.launch.start);
  }
  EXPECT_THAT(counts, ElementsAre(Pair("graphics queue 0.0 groups_x=1", 200),
                                  Pair("graphics queue 0.1 groups_x=2", 200)));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

// The fault layer's queue takes submits from any thread, as an internally synchronized one does.
TEST_F(Faults, TakesTurnsOnAQueueThatThreadsShare) {
  const auto [outcome, trace] = record_with("one_pool", {"one_queue"});
  EXPECT_THAT(outcome.out, HasSubstr("400 dispatches"));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("two threads")));
  EXPECT_THAT(trace.events.gpu_ops, SizeIs(400));
  expect_sound_timing(trace);
}

TEST_F(Faults, LeavesProtectedWorkAlone) {
  const auto [outcome, trace] = record_with("", {"protected_batch"});
  EXPECT_THAT(outcome.out, HasSubstr("1 dispatches"));
  EXPECT_THAT(trace.events.gpu_ranges, IsEmpty());
  EXPECT_THAT(trace.finding_lines(), Contains(HasSubstr("were protected")));
}

TEST_F(Faults, TimesOnlySubmissionsOfABufferThatTwoQueuesMayShare) {
  const auto [outcome, trace] = record_with("two_queues", {"simultaneous", "two_queues"});
  EXPECT_THAT(outcome.out, HasSubstr("7 dispatches"));
  EXPECT_EQ(operation_lines(trace), Words(4, "other 'submission'"));
  EXPECT_EQ(trace.count_of("gpu_untimed"), 7);
  EXPECT_THAT(trace.finding_lines(), ElementsAre(HasSubstr("only their whole submission")));
  EXPECT_THAT(trace.events.gpu_ranges, SizeIs(4));
  for (const GpuRange& range : trace.events.gpu_ranges) {
    EXPECT_FALSE(range.unfinished);
    EXPECT_GT(range.duration, 0);
  }
}

TEST_F(Faults, LeavesTheProgramRunningWhenItGetsNoQueries) {
  const auto [outcome, trace] = record_with("no_query_pools", {"resubmit"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("100 dispatches"));
  EXPECT_EQ(trace.count_of("gpu_untimed"), 100);
  EXPECT_GT(trace.count_of("source_failure"), 0);
}

TEST_F(Faults, PassesOnDeviceLossAndCountsWhatWasInFlight) {
  const auto [outcome, trace] = record_with("device_lost", {"resubmit"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("error -4"));
  EXPECT_THAT(trace.events.gpu_ops, SizeIs(1));
  EXPECT_EQ(trace.count_of("gpu_untimed"), 1);
  EXPECT_THAT(trace.finding_lines(), Contains(HasSubstr("the device was lost")));
  EXPECT_EQ(describe(trace.zones_named("vkWaitForFences").back().arguments),
            "fences=1 all=true result=-4 error=VK_ERROR_DEVICE_LOST");
}

// A pool serves 64 command buffers or submissions, so keeping either half of the buffers would take
// more than 31.
TEST_F(Faults, ReusesQueriesOnceTheirCommandBuffersAreGone) {
  const auto [outcome, trace] = record_with("", {"churn"});
  EXPECT_THAT(trace.events.gpu_ops, SizeIs(4000));
  const std::string usage = outcome.out.substr(outcome.out.find('\n') + 1);
  ASSERT_THAT(usage, HasSubstr("query pools"));
  EXPECT_LE(std::stoi(usage), 31);
}

}  // namespace
}  // namespace skein::test
