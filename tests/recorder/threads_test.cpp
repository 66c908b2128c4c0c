// Many threads at once.
#include <gmock/gmock.h>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::IsEmpty;

TEST(Threads, NothingIsLostThroughSmallBuffers) {
  const TallyFile tally;
  const Scratch scratch;
  const Outcome outcome =
      run(recording(scratch / "t.skein", scripted({"tally " + tally.path() + " 8 100000"}),
                    {"--buffer-size", "4M"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const questions::Report report = report_of(scratch / "t.skein");
  EXPECT_GT(tally.events(), 800'000);
  EXPECT_THAT(tally.disagreements(report), IsEmpty());
  EXPECT_THAT(finding_counts(report.findings), IsEmpty());
}

TEST(Threads, TenThousandShortLivedOnes) {
  const auto [outcome, trace] = record(scripted({"repeat 10000 thread spin 2"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(trace.catalog.threads.size(), 10'001);
  EXPECT_EQ(zone_counts(trace), (Counts{{"spin", 20'000}}));
  EXPECT_THAT(finding_counts(trace.findings), IsEmpty());
}

TEST(Threads, BuffersGrowForMoreThreadsThanChunks) {
  const auto [outcome, trace] = record(scripted({"crowd 300 spin 10"}), {"--buffer-size", "4M"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(zone_counts(trace), (Counts{{"spin", 3000}}));
  EXPECT_THAT(finding_counts(trace.findings), IsEmpty());
}

TEST(Threads, SessionsOpenAndCloseUnderBusyThreads) {
  const Scratch scratch;
  Words steps(3, "background bursts 2000");
  for (int i = 0; i < 5; ++i) {
    steps = steps + Words{"start " + scratch / std::to_string(i),
                          "zones mine 3",
                          "sleep 20",
                          "pause",
                          "resume",
                          "stop"};
  }
  const Outcome outcome = run(scripted(steps + Words{"_exit 0"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (int i = 0; i < 5; ++i) {
    const Trace trace = load_trace(scratch / std::to_string(i));
    EXPECT_EQ(zone_counts(trace)["mine"], 3);
    for (const Finding& finding : trace.findings)
      EXPECT_TRUE(is_benign(finding.kind)) << finding.detail;
  }
}

}  // namespace
}  // namespace skein::test
