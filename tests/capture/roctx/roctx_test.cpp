#include "capture/support.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

void expect_markers(const Recording& recording) {
  const Trace& trace = recording.trace;
  EXPECT_EQ(recording.outcome.out, "0 1 1 0 1\n") << recording.outcome.err;
  EXPECT_THAT(zone_lines(trace), ElementsAre("roctx:step", ">roctx:forward"));
  EXPECT_THAT(site_lines(trace.events.async_zones), ElementsAre("roctx:load"));
  EXPECT_THAT(site_lines(trace.events.marks), ElementsAre("roctx:checkpoint"));
}

TEST(Roctx, TheOlderLibraryIsReplacedDespiteItsSymbolVersions) {
  const Recording recording = record({program_path("roctx_old")});
  expect_markers(recording);
  EXPECT_THAT(recording.trace.finding_lines(), IsEmpty());
}

TEST(Roctx, TheNewerLibraryPausesResumesAndNames) {
  const Recording recording = record({program_path("roctx_new"), "all"});
  expect_markers(recording);
  const Trace& trace = recording.trace;
  EXPECT_EQ(trace.catalog.threads.at(trace.zones.at(0).thread).name, "rank 0");
  EXPECT_THAT(trace.finding_lines(), ElementsAre(testing::StartsWith("paused")));
}

TEST(Roctx, AProgramBehindAScriptIsRecordedWhenRequired) {
  expect_markers(
      record({"sh", "-c", R"(exec "$0")", program_path("roctx_old")}, {"--require", "roctx"}));
}

TEST(Roctx, TheProgramKeepsItsOwnLibraryWhenTheSourceIsOff) {
  const auto [outcome, trace] = record({program_path("roctx_old")}, {"--without", "roctx"});
  EXPECT_EQ(outcome.out, "99 99 99 99 99\n");
  EXPECT_THAT(trace.zones, IsEmpty());
}

}  // namespace
}  // namespace skein::test
