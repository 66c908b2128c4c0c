// Holds the layer to Khronos' registry. The fault layer stands in for a driver that has everything.
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "setup.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Registry : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!vendor_files().empty() && !lavapipe().empty(), "lavapipe and a recent vk.xml");
    const std::string path = vendor_files() + "/share/vulkan/registry/vk.xml";
    const Outcome outcome = run({"python3", in_source("tests/capture/vulkan/registry.py"), path});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    registry = nlohmann::json::parse(outcome.out);
  }

  static Recording submit_each(const Words& words) {
    return record(on_driver(lavapipe()) +
                  with_faults(fmt::format("invent:{},", fmt::join(words, ","))) +
                  Words{program_path("vulkan_by_name")} + words);
  }

  // Those of `names` whose submit has no operation.
  static Words untimed(const Words& names, const Trace& trace) {
    std::set<EventId> launches;
    for (const GpuOp& op : trace.events.gpu_ops) launches.insert(op.launch_id);
    const std::vector<ZoneRow> submits = trace.zones_named("vkQueueSubmit");
    Words found;
    for (size_t i = 0; i < names.size(); ++i) {
      if (!launches.contains(submits.at(i).id)) found.push_back(names[i]);
    }
    return found;
  }

  nlohmann::json registry;
};

TEST_F(Registry, EveryCommandThatWorksIsTimedOrCountedAndGetsItsArguments) {
  Words names;
  for (const auto& [name, widths] : registry["work"].items()) names.push_back(name);
  ASSERT_GT(names.size(), 60);
  const auto [outcome, trace] = submit_each(names);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(untimed(names, trace),
              ElementsAre("vkCmdDecodeVideoKHR", "vkCmdDispatchDataGraphARM", "vkCmdEncodeVideoKHR",
                          "vkCmdOpticalFlowExecuteNV"));
  EXPECT_EQ(trace.count_of("gpu_untimed"), 4);

  std::istringstream lines(outcome.out);
  for (const std::string& name : names) {
    std::string arrived;
    std::getline(lines, arrived);
    const std::string widths = registry["work"][name];
    for (size_t i = 0; i < widths.size(); ++i) {
      EXPECT_TRUE(arrived.at(i) == 'W' || arrived[i] == widths[i]) << name << " argument " << i;
    }
  }
}

TEST_F(Registry, EveryCommandThatEndsAPassEndsItsOperation) {
  Words passes;
  for (const std::string end : registry["pass_ends"]) {
    const bool is_dynamic = end.starts_with("vkCmdEndRendering");
    passes.push_back((is_dynamic ? "vkCmdBeginRendering," : "vkCmdBeginRenderPass,") + end);
  }
  EXPECT_THAT(passes, testing::Contains(HasSubstr("vkCmdEndRendering2KHR")));
  const Trace trace = submit_each(passes).trace;
  EXPECT_THAT(untimed(passes, trace), IsEmpty());
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

// Windows' are of no use here, and that of device groups has a test of its own.
TEST_F(Registry, SubmitsAreTimedWhateverIndependentStructuresTheyCarry) {
  Words names;
  Words numbers;
  for (const auto& [name, number] : registry["submit_structures"].items()) {
    if (name.starts_with("VkWin32") || name.starts_with("VkD3D12") ||
        name.starts_with("VkDeviceGroup"))
      continue;
    names.push_back(name);
    numbers.push_back(number.dump());
  }
  EXPECT_THAT(names,
              testing::IsSupersetOf({"VkFrameBoundaryEXT", "VkLatencySubmissionPresentIdNV"}));
  EXPECT_THAT(untimed(names, submit_each(numbers).trace),
              ElementsAre("VkPerformanceQuerySubmitInfoKHR"));
}

}  // namespace
}  // namespace skein::test
