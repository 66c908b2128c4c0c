// <skein/vulkan.hpp>, in an engine and in a layer, with the validation layer below.
#include "setup.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class GpuZones : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!driver().empty(), GetParam());
    REQUIRE_TOOL(has_validation(), "vulkan-validationlayers");
  }

  static std::string driver() { return GetParam() == "lavapipe" ? lavapipe() : swiftshader(); }

  static Trace record_valid(const Words& command, const Words& options = {"--without", "vulkan"}) {
    Recording recording = record(on_driver(driver()) + command, options);
    EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.err;
    EXPECT_THAT(validation_messages(recording.outcome), IsEmpty()) << recording.outcome.out;
    return std::move(recording.trace);
  }

  static Words engine(const char* scenario, const Words& validation = validated()) {
    return validation + Words{program_path("vulkan_zones"), scenario};
  }
};

INSTANTIATE_TEST_SUITE_P(On, GpuZones, testing::Values("lavapipe", "swiftshader"),
                         [](const auto& test) { return test.param; });

TEST_P(GpuZones, NestInACommandBufferAndAroundSubmissions) {
  const Trace trace = record_valid(engine("nested"));
  const std::vector<GpuRange>& zones = trace.events.gpu_ranges;
  ASSERT_THAT(range_lines(trace, GpuRangeKind::zone),
              ElementsAre("frame:", "outer:", "inner one:"));
  EXPECT_GT(zones[2].duration, 0);
  EXPECT_LE(zones[2].end(), zones[1].end());
  EXPECT_LT(zones[1].end(), zones[0].end());
  EXPECT_EQ(trace.catalog.queues.at(zones[0].queue).name, "main");
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST_P(GpuZones, LieOverTheOperationsThatTheLayerRecords) {
  const Trace trace = record_valid(engine("nested"), {});
  const std::vector<GpuOp> operations = operations_by_start(trace);
  const auto inner = std::ranges::find(trace.events.gpu_ranges, "inner one", &GpuRange::name);
  ASSERT_THAT(operations, SizeIs(4));
  ASSERT_NE(inner, trace.events.gpu_ranges.end());
  const Nanos error = 2 * trace.catalog.devices.begin()->clock_error;
  EXPECT_LE(inner->start, operations[1].start + error);
  EXPECT_GE(inner->end(), operations[1].end() - error);
  EXPECT_GE(inner->start, operations[0].end() - error);
  EXPECT_EQ(trace.catalog.queues.size(), 1);
}

TEST_P(GpuZones, AreCollectedInAnyOfThreeWays) {
  for (const char* way : {"in_buffer", "by_submit", "on_host"}) {
    const Trace trace = record_valid(engine(way));
    EXPECT_THAT(trace.events.gpu_ranges, SizeIs(12'000)) << way;
    EXPECT_THAT(trace.finding_lines(), IsEmpty()) << way;
  }
}

TEST_P(GpuZones, NeverWaitForWorkThatTheProgramHolds) {
  const Trace trace = record_valid(engine("held", validated_without_synchronization()));
  EXPECT_THAT(range_lines(trace, GpuRangeKind::zone), ElementsAre("held:"));
}

TEST_P(GpuZones, ThatNeverRanAreCounted) {
  const Trace trace = record_valid(engine("never_submitted"));
  EXPECT_THAT(range_lines(trace, GpuRangeKind::zone), ElementsAre("ran:"));
  EXPECT_EQ(trace.count_of("gpu_zones_lost"), 1);
}

TEST_P(GpuZones, CostNothingWithoutARecording) {
  const Outcome outcome = run(on_driver(driver()) + engine("nested"));
  EXPECT_THAT(outcome.out, HasSubstr("4 dispatches"));
  EXPECT_THAT(validation_messages(outcome), IsEmpty());
}

TEST_P(GpuZones, WorkInsideAnotherLayer) {
  const Trace trace =
      record_valid(Words{"VK_ADD_LAYER_PATH=" + in_build("tests/lib/zones"),
                         "VK_INSTANCE_LAYERS=VK_LAYER_SKEIN_zones:VK_LAYER_KHRONOS_validation"} +
                   workload({"resubmit"}));
  EXPECT_EQ(range_lines(trace, GpuRangeKind::zone), Words(100, "submit in a layer:"));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

}  // namespace
}  // namespace skein::test
