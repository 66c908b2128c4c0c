// Wrong instrumentation gives a finding, and the capture goes on.
#include <gmock/gmock.h>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;

TEST(Mistakes, AnEndGivenTwice) {
  const Trace trace =
      record(scripted({"begin a", "begin b", "end b", "end b", "spin 1", "end a"})).trace;
  EXPECT_THAT(outline(trace), ElementsAre("a", "  b", "  spin"));
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"unmatched_end", 1}}));
}

TEST(Mistakes, AParentEndedBeforeItsChild) {
  const Trace trace = record(scripted({"begin a", "begin b", "end a", "spin 1", "end b"})).trace;
  EXPECT_THAT(outline(trace), ElementsAre("a", "  b...", "spin"));
  EXPECT_EQ(trace.zones[0].end(), trace.zones[1].end());
  EXPECT_EQ(finding_counts(trace.findings),
            (Counts{{"missing_end", 1}, {"unfinished_zones", 1}, {"unmatched_end", 1}}));
  EXPECT_THAT(trace.finding_lines(), testing::Contains(testing::HasSubstr("Zone 'b'")));
}

TEST(Mistakes, AnEndOnAnotherThread) {
  const Trace trace = record(scripted({"begin a", "thread in b end a"})).trace;
  EXPECT_THAT(outline(trace), ElementsAre("a...", "b"));
  EXPECT_EQ(trace.count_of("unmatched_end"), 1);
}

TEST(Mistakes, ArgumentsForAZoneThatHasEnded) {
  const Trace trace = record(scripted({"begin a", "end a", "annotate a key value"})).trace;
  EXPECT_EQ(describe(trace.zones.at(0).arguments), "");
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"stray_arguments", 1}}));
}

TEST(Mistakes, AsyncZonesEndedTwiceOrNever) {
  const Trace trace =
      record(scripted({"async twice", "async never", "async-end twice", "async-end twice"})).trace;
  ASSERT_EQ(trace.events.async_zones.size(), 2);
  EXPECT_FALSE(trace.events.async_zones[0].unfinished);
  EXPECT_TRUE(trace.events.async_zones[1].unfinished);
  EXPECT_EQ(finding_counts(trace.findings),
            (Counts{{"unfinished_async_zones", 1}, {"unmatched_async_end", 1}}));
}

TEST(Mistakes, BeginsWithoutEndsStopAtADepth) {
  const Trace trace = record(scripted({"repeat 20000 begin leak"})).trace;
  ASSERT_EQ(trace.zones.size(), 20'000);
  EXPECT_EQ(trace.zones.back().depth, 16'383);
  EXPECT_EQ(trace.count_of("too_deep"), 20'000 - 16'384);
}

}  // namespace
}  // namespace skein::test
