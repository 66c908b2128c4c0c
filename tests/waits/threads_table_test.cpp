// The table `threads` of a program that records nothing itself.
#include "waits/threads.hpp"

namespace skein::test {
namespace {

using namespace testing;

TEST(ThreadsTable, HasThoseThatOnlySamplesAndWaitsShow) {
  Threads trace;
  trace.runs(101, 100, 200, "main;work");
  trace.waits(101, 200, 300, WaitReason::sleep, "main");
  trace.parcel().cpu_waits.back().thread_name = "renamed";
  trace.waits(102, 50, 400, WaitReason::sleep, "main");
  EXPECT_THAT(ask_skein({trace.saved()},
                        "select process, thread, name, start_ns / 1000000, "
                        "(start_ns + dur_ns) / 1000000 from threads where thread > 100"),
              ElementsAre("10|101|renamed|100|300", "10|102|t|50|400"));
}

TEST(ThreadsTable, EachSampleAndWaitOfARecordingJoinsOneRow) {
  const Scratch scratch;
  const std::string path = scratch / "trace.skein";
  // Only the second program records zones.
  const Outcome outcome =
      run({skein_path(), "record", "-o", path, "--", "sh", "-c", R"(sleep 0.3; "$0" "$@"; true)",
           program_path("scripted"), "zones a 3000000", "thread zones b 3000000"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(ask_skein({path},
                        "select distinct (select count(*) from threads where thread = seen.thread "
                        "and process_key = seen.process_key) from (select thread, process_key from "
                        "samples union select thread, process_key from cpu_waits) seen"),
              ElementsAre("1"));
  EXPECT_THAT(ask_skein({path}, "select name from threads"), Contains("sleep"));
}

}  // namespace
}  // namespace skein::test
