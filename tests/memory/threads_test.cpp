// The sampler and the namer have threads of their own in the collector.
#include "memory/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

TEST(Samples, CoverTheWholeTreeAndTellTheTimeOffTheCpu) {
  REQUIRE_SAMPLING();
  const Profile profile({"sh", "-c", R"("$0" tree; true)", program_path("busy_program")},
                        {"--sample"});
  EXPECT_EQ(profile.outcome.status, 0) << profile.outcome.err;
  EXPECT_GT(profile.samples_of("seventy").total.time, 70'000'000);
  EXPECT_GT(profile.samples_of("thirty").total.time, 30'000'000);

  Words names;
  for (const Process& process : profile.report.processes) names.push_back(process.name);
  EXPECT_THAT(names, ElementsAre("sh", "busy_program", "busy_program"));
  const auto& threads = profile.report.samples.threads;
  const auto sleeper = std::ranges::find(threads, "sleeper", &questions::SampledThreadRow::name);
  ASSERT_NE(sleeper, threads.end());
  EXPECT_GT(sleeper->blocked, 200'000'000);
  EXPECT_LT(sleeper->blocked, profile.report.info.end - profile.report.info.start - 30'000'000);
}

}  // namespace
}  // namespace skein::test
