// Python's frames in the stacks of waiting threads, and waits for the GIL.
#include "python_frames/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

TEST_P(EachPython, AWaitForTheGilNamesWhatItsHolderRan) {
  for (const bool has_perf_events : {true, false}) {
    record({"scenes.py", "gil"}, has_perf_events);
    EXPECT_GT(sum_of(stacks("dur_ns", "cpu_waits where reason = 'gil'"), HasSubstr("answer:")),
              400e6);
    const nlohmann::json report = report_json({path});
    const nlohmann::json& gil = report["contended_locks"][0];
    EXPECT_EQ(gil["name"], "GIL");
    EXPECT_EQ(gil["holder_tid"], report["process_tree"][0]["pid"]);
    EXPECT_EQ(fields_of(gil["waiters"], {"state", "function"}).at(0), "gil|answer");
    EXPECT_THAT(fields_of(gil["holders"], {"state", "function"}), Contains("running|hog"));
    EXPECT_THAT(fields_of(report["diagnosis"], {"cause"}), ElementsAre("gil"));
  }
}

TEST_P(EachPython, ABlockedEventLoopShowsTheCoroutineThatBlockedIt) {
  record({"scenes.py", "loop"});
  EXPECT_THAT(stacks("dur_ns", "cpu_waits where reason = 'sleep'"),
              Contains(testing::Key(AllOf(HasSubstr(at("blocker", "scenes.py", "time.sleep(0.3)")),
                                          HasSubstr("BaseEventLoop._run_once:")))));
  EXPECT_THAT(fields_of(report_json({path})["path"], {"state", "function"}),
              Contains("sleep|blocker"));
}

TEST_P(EachPython, AStackThatIsTooDeepSaysSo) {
  record({"scenes.py", "deep"});
  EXPECT_THAT(stacks("dur_ns", "cpu_waits where reason = 'sleep'"),
              Contains(testing::Key(
                  EndsWith(at("descend", "scenes.py", "depth - 1") + " < (callers unknown)"))));
}

}  // namespace
}  // namespace skein::test
