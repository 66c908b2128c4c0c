#include <filesystem>

#include "capture/support.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

Recording record_scenario(const char* scenario) {
  Recording recording = record({program_path("nvtx_program"), scenario}, {"--require", "nvtx"});
  EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.err;
  return recording;
}

TEST(Nvtx, RangesMarksAndNamesArriveFromEveryLibrary) {
  const auto [outcome, trace] = record_scenario("plain");
  EXPECT_EQ(outcome.out, "0 1 1 -1\n");
  EXPECT_THAT(zone_lines(trace), ElementsAre("nvtx:epoch", ">nvtx:\u00e9tape \U0001F600"));
  EXPECT_THAT(site_lines(trace.events.async_zones), ElementsAre("nvtx:load"));
  EXPECT_THAT(site_lines(trace.events.marks), ElementsAre("nvtx:from the library"));
  EXPECT_EQ(trace.catalog.threads.at(trace.zones.at(0).thread).name, "trainer");
  EXPECT_THAT(trace.finding_lines(), ElementsAre(testing::StartsWith("unmatched_end")));
}

TEST(Nvtx, DomainsHaveStringsCategoriesAndStacksOfTheirOwn) {
  const Trace trace = record_scenario("domains").trace;
  EXPECT_THAT(zone_lines(trace), ElementsAre("nvtx:solver:step category=sparse payload=0.25",
                                             ">nvtx:outlasts", "nvtx:outlasts"));
  EXPECT_THAT(site_lines(trace.events.marks), ElementsAre("nvtx:solver:converged"));
  EXPECT_EQ(trace.count_of("range_split"), 1);
}

TEST(Nvtx, PayloadsBecomeArgumentsAndCounterSamplesAreCounted) {
  const std::string program = program_path("nvtx_payloads");
  REQUIRE_TOOL(std::filesystem::exists(program), "the NVTX headers of CUDA 13");
  const Trace trace = record({program}).trace;
  const std::string fields = " root=-1 bytes=4096 share=0.5 by=ring";
  EXPECT_THAT(zone_lines(trace),
              ElementsAre("nvtx:comm:all-reduce" + fields, "nvtx:comm:ncclAllReduce" + fields));
  EXPECT_THAT(site_lines(trace.events.marks), ElementsAre("nvtx:comm:all-reduce" + fields));
  EXPECT_THAT(site_lines(trace.events.async_zones), ElementsAre("nvtx:comm:all-reduce" + fields));
  EXPECT_THAT(trace.finding_lines(), ElementsAre(testing::StartsWith("skipped_events")));
}

TEST(Nvtx, ManyThreadsLoseNothing) {
  const Trace trace = record_scenario("threads").trace;
  EXPECT_EQ(zone_lines(trace), Words(4000, "nvtx:pool:work"));
  EXPECT_THAT(trace.events.async_zones, SizeIs(4000));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

}  // namespace
}  // namespace skein::test
