// The headers under Tracy's names, through engine.cpp.
#include <filesystem>

#include "capture/vulkan/setup.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr const char* output = "sum 9, 2 dispatches\n";

class Tracy : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(!lavapipe().empty() && has_validation(), "lavapipe"); }

  static Words engine(const char* name) {
    return on_driver(lavapipe()) + validated() + Words{program_path(name)};
  }

  static void expect_every_event(const char* name) {
    const auto [outcome, trace] = record(engine(name), {"--without", "vulkan"});
    EXPECT_EQ(outcome.out, output);
    Words zones = zone_lines(trace);
    std::erase_if(zones,
                  [](const std::string& line) { return line.find("lock:") != std::string::npos; });
    EXPECT_THAT(zones, ElementsAre(":simulate value=1", ">:step 1 text=rigid name=step 1",
                                   ">:script 1", ">>:audio value=48000", ":simulate value=2",
                                   ">:step 2 text=rigid name=step 2", ">:script 2",
                                   ">>:audio value=48000"));
    EXPECT_THAT(site_lines(trace.events.marks), ElementsAre(":level", ":frame", ":frame"));
    Words async_zones = site_lines(trace.events.async_zones);
    for (std::string& line : async_zones) line = line.substr(0, line.find(" lock="));
    EXPECT_THAT(async_zones, UnorderedElementsAre(
                                 "frame:tick", "frame:tick", "lock:hold: world", "lock:hold: world",
                                 "lock:hold: script_mutex", "lock:hold: script_mutex",
                                 "lock:hold: assets_mutex", "lock:hold: assets_mutex"));
    Words samples;
    for (const CounterSample& sample : trace.events.counters) {
      samples.push_back(describe(std::array{Arg{sample.name, sample.value}}));
    }
    EXPECT_THAT(samples, ElementsAre("bodies=10", "volume=0.5", "bodies=20", "volume=0.5"));
    EXPECT_THAT(allocation_lines(trace), ElementsAre("allocate 'meshes' 640", "free 'meshes'"));
    EXPECT_THAT(range_lines(trace, GpuRangeKind::zone),
                UnorderedElementsAre("lighting:", "lighting:", "submission:"));
    EXPECT_EQ(trace.catalog.queues.begin()->name, "render");
    EXPECT_THAT(trace.finding_lines(), IsEmpty());
  }
};

TEST_F(Tracy, MacrosBecomeSkeinsEvents) {
  expect_every_event("engine_on_skein");
}

TEST_F(Tracy, OnlyWhatLiesBetweenStartUpAndShutdownIsRecorded) {
  expect_every_event("engine_by_hand");
}

TEST_F(Tracy, AWaitForALockEndsAfterTheHoldBeforeIt) {
  const Trace trace = record(engine("engine_on_skein")).trace;
  const std::vector<ZoneRow> waits = trace.zones_named("wait: world");
  ASSERT_EQ(waits.size(), 2);
  const auto hold = std::ranges::find(trace.events.async_zones, "hold: world",
                                      [](const AsyncZone& zone) { return zone.site.name; });
  EXPECT_EQ(trace.catalog.threads.at(hold->thread).name, "loader");
  EXPECT_GE(hold->duration, 30'000'000);
  EXPECT_NE(waits[1].thread, hold->thread);
  EXPECT_GE(waits[1].end(), hold->end());
}

TEST_F(Tracy, TheMacrosVanishUnlessEnabled) {
  const auto [outcome, trace] = record(engine("engine_on_nothing"), {"--without", "vulkan"});
  EXPECT_EQ(outcome.out, output);
  EXPECT_THAT(trace.zones, IsEmpty());
}

TEST_F(Tracy, TheSameSourceBuildsAndRunsWithTracy) {
  if (is_sanitized()) GTEST_SKIP() << "Tracy's client is not built with the sanitizer";
  REQUIRE_TOOL(std::filesystem::exists(program_path("engine_on_tracy")), "Tracy's client");
  const Scratch scratch;
  const Words isolated = {in_source("bench/peers/tracy"), scratch.path()};
  REQUIRE_TOOL(run(isolated + Words{"true"}).status == 0, "permission to make namespaces");
  const Outcome outcome = run(
      isolated + on_driver(lavapipe()) +
      Words{"TRACY_NO_SYS_TRACE=1", "TRACY_NO_INVARIANT_CHECK=1", program_path("engine_on_tracy")});
  EXPECT_EQ(outcome.out, output) << outcome.err;
}

}  // namespace
}  // namespace skein::test
