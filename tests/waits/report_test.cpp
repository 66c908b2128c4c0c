// Small traces of waits, and what the report makes of them.
#include "questions/path/process_tree.hpp"
#include "waits/threads.hpp"

namespace skein::test {
namespace {

using namespace testing;
using enum WaitReason;

Rows in_ms(const nlohmann::json& doings) {
  Rows rows = fields_of(doings, {"state", "function"});
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] += "|" + std::to_string(in_units(doings[i]["time_ns"], 10));
  return rows;
}

TEST(WaitReport, ThePathFollowsAJoinAndALockToWhatTheHolderDid) {
  Threads trace;
  trace.runs(10, 0, 100, "prepare");
  trace.waits(10, 100, 1000, child, "main", "thread", 11);
  trace.waits(11, 100, 800, lock, "handle", "cache", 12);
  trace.runs(11, 800, 1000, "handle");
  trace.runs(12, 0, 400, "evict");
  trace.waits(12, 400, 800, disk, "flush", "/log");
  trace.runs(12, 800, 1000, "after_unlock");
  trace.waits(13, 0, 1000, condition, "take_job");
  trace.waits(14, 0, 1000, sleep, "tick");

  const nlohmann::json report = trace.report();
  EXPECT_THAT(in_ms(report["path"]), ElementsAre("disk|flush|400", "running|evict|300",
                                                 "running|handle|200", "running|prepare|100"));
  EXPECT_THAT(in_ms(report["contended_locks"][0]["holders"]),
              ElementsAre("disk|flush|400", "running|evict|300"));
  EXPECT_THAT(fields_of(report["waits"], {"function", "idle"}),
              UnorderedElementsAre("take_job|true", "tick|true", "main|false", "handle|false",
                                   "flush|false"));
  EXPECT_THAT(report["diagnosis"][0]["text"].get<std::string>(),
              AllOf(HasSubstr("awaited in handle (a.cpp:7)"),
                    HasSubstr("a wait for the disk (/log) in flush (a.cpp:7)")));
}

TEST(WaitReport, AConditionOnThePathIsNotIdleEvenAfterTheFirstThreadHasEnded) {
  Threads trace;
  trace.runs(10, 0, 10, "start");
  trace.waits(11, 10, 500, condition, "await_answer");
  const nlohmann::json report = trace.report();
  EXPECT_THAT(in_ms(report["path"]), ElementsAre("condition|await_answer|490", "running|start|10"));
  EXPECT_THAT(fields_of(report["waits"], {"idle"}), ElementsAre("false"));
}

TEST(WaitReport, AWorkerThatSleepsWhereTheAwaitedOneDoesIsNotIdle) {
  Threads trace;
  trace.waits(10, 0, 1000, child, "main", "thread", 11);
  trace.waits(11, 0, 1000, sleep, "work;fetch");
  trace.waits(12, 0, 1000, sleep, "work;fetch");
  trace.waits(13, 0, 1000, sleep, "tick");
  EXPECT_THAT(fields_of(trace.report()["waits"], {"function", "threads", "idle"}),
              UnorderedElementsAre("main|1|false", "fetch|2|false", "tick|1|true"));
}

TEST(WaitReport, AHelperThatIsEndedAfterTheJobIsNotOnTheChain) {
  Catalog catalog;
  catalog.info.end = 4300 * ms;
  catalog.processes.state({1, 10, 9, "wrapper", "", 0, 4260 * ms});
  catalog.processes.state({2, 11, 10, "display", "", 30 * ms, 4275 * ms});
  catalog.processes.state({3, 12, 10, "game", "", 190 * ms, 4250 * ms});
  Words chain;
  for (const auto& node : questions::ProcessTree(catalog, {{1, 0}}).rows()) {
    if (node.is_on_chain) chain.push_back(node.command);
  }
  EXPECT_THAT(chain, ElementsAre("wrapper", "game"));
}

TEST(WaitReport, ADeadlockEnds) {
  Threads trace;
  trace.waits(10, 0, 100, lock, "one", "a", 11);
  trace.waits(11, 0, 100, lock, "other", "b", 10);
  EXPECT_THAT(in_ms(trace.report()["contended_locks"][0]["holders"]),
              ElementsAre("lock|other|100"));
}

TEST(WaitReport, ACgroupsLimitIsACauseAndOtherPreemptionIsNone) {
  for (const std::string_view object : {cpu_limit_object, std::string_view()}) {
    Threads trace;
    trace.runs_evenly(10, 0, 500, "work");
    trace.waits(10, 500, 1000, preempted, "work", object);
    EXPECT_EQ(fields_of(trace.report()["diagnosis"], {"cause"}),
              object.empty() ? Rows{} : Rows{"cpu_limit"});
  }
}

}  // namespace
}  // namespace skein::test
