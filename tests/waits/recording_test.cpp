// Unmodified programs under a plain `skein record`.
#include <unistd.h>

#include <filesystem>
#include <sstream>

#include "waits/support.hpp"

namespace skein::test {
namespace {

using namespace testing;
using nlohmann::json;

struct Recorded {
  Recorded(const Words& command, bool has_perf_events, const Words& options = {})
      : outcome(run(as_ordinary_user(has_perf_events) + recording(path, command, options))),
        report(report_json({path})) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  Scratch scratch;
  std::string path = scratch / "trace.skein";
  Outcome outcome;
  json report;
};

struct Split {
  const char* name;
  const char* program;
  bool has_perf_events;
  Words options;
};

void PrintTo(const Split& split, std::ostream* out) {  // NOLINT(*-identifier-naming)
  *out << split.name;
}

class Planted : public TestWithParam<Split> {};

TEST_P(Planted, EachShareIsWithinThreePointsAtTheRightFunction) {
  const Split& split = GetParam();
  REQUIRE_PERF_EVENTS_IF(split.has_perf_events);
  const Scratch files;
  const Recorded recorded({program_path(split.program), "split", "30000", files / "journal"},
                          split.has_perf_events, split.options);
  std::map<std::string, std::pair<double, double>> truth;  // blocked, and ready to run
  std::istringstream lines(recorded.outcome.out);
  for (std::string name; lines >> name;) lines >> truth[name].first >> truth[name].second;

  const json& first = recorded.report["process_tree"][0];
  const double wall = first["wall_ns"];
  const double three_points = 0.03 * wall;
  const auto of_first_thread = [&](const std::string& table, const std::string& sum,
                                   const std::string& condition) {
    return std::stod(ask_skein({recorded.path}, "select total(" + sum + ") from " + table +
                                                    " where thread = " + first["pid"].dump() +
                                                    " and " + condition)
                         .at(0));
  };
  const auto in = [](const std::string& function) {
    return "stack_id in (select stack_id from stacks where function = '" + function + "')";
  };
  const std::string port = std::to_string(static_cast<int>(truth["port"].first));
  for (const auto& [function, what] : std::map<std::string, std::string>{
           {"wait_for_lock", "reason = 'lock' and object = 'ledger_mutex'"},
           {"take_nap", "reason = 'sleep'"},
           {"sync_file", "reason = 'disk' and object like '%/journal'"},
           {"ask_server", "reason = 'network' and object = '127.0.0.1:" + port + "'"},
           {"read_pipe", "reason = 'pipe' and object like 'pipe from waiting_program'"},
           {"await_child", "reason = 'child'"}}) {
    // Context switches do not tell when a thread is woken, but only when it runs again.
    const auto [blocked, ready] = truth.at(function);
    const double found = of_first_thread("cpu_waits", "dur_ns",
                                         what + " and " + in(function) + " and " + in("main"));
    EXPECT_GT(found, 0) << function;
    // Looks are paced by their cost, so a sanitized collector takes too few for this precision.
    if (is_sanitized()) continue;
    EXPECT_THAT(found, AllOf(Ge(blocked - three_points), Le(blocked + ready + three_points)))
        << function;
  }
  const double running = of_first_thread("samples", "period_ns", "1");
  EXPECT_NEAR(running, truth["running"].first, three_points);
  EXPECT_NEAR(running + of_first_thread("cpu_waits", "dur_ns", "1"), wall, three_points);
  EXPECT_THAT(of_first_thread("samples", "period_ns", in("burn_cpu")) / running,
              split.has_perf_events ? Matcher<double>(Gt(0.6)) : Matcher<double>(Eq(0)));

  const json& lock = recorded.report["contended_locks"][0];
  EXPECT_EQ(lock["name"], "ledger_mutex");
  EXPECT_EQ(fields_of(lock["holders"], {"state", "function", "thread"}).at(0),
            "sleep|sleep_with_lock|holder");
  EXPECT_THAT(fields_of(recorded.report["path"], {"state", "function"}),
              IsSupersetOf({"sleep|sleep_with_lock", "sleep|work_in_child", "network|ask_server"}));
}

INSTANTIATE_TEST_SUITE_P(
    Waits, Planted,
    Values(Split{"WithPerfEvents", "waiting_program", true},
           Split{"WithoutPerfEvents", "waiting_program", false},
           Split{"WithFramePointers", "waiting_program_unoptimised", false},
           Split{"WithEveryContextSwitch", "waiting_program", true, {"--sample"}}),
    [](const auto& each) { return each.param.name; });

TEST(Waits, ALocksHolderIsNamedAndIdleWorkersBuryNothing) {
  REQUIRE_PERF_EVENTS_IF(true);
  const Recorded recorded({program_path("waiting_program"), "server"}, true);
  const json& locks = recorded.report["contended_locks"];
  ASSERT_GE(locks.size(), 2);
  const auto first_of = [](const json& rows) {
    return fields_of(rows, {"state", "function"}).at(0);
  };
  EXPECT_EQ(locks[0]["name"], "ledger_mutex");
  EXPECT_EQ(first_of(locks[0]["waiters"]), "lock|wait_for_lock");
  EXPECT_EQ(first_of(locks[1]["waiters"]), "lock|read_index");
  EXPECT_EQ(locks[1]["name"], "catalogue+64");
  EXPECT_EQ(first_of(locks[1]["holders"]), "sleep|sleep_with_lock");
  EXPECT_THAT(fields_of(locks[0]["holders"], {"state", "thread"}), Contains("running|holder"));
  EXPECT_THAT(fields_of(recorded.report["waits"], {"reason", "threads", "idle"}),
              Contains("condition|40|true"));

  const std::string text = run({skein_path(), "report", "--section", "waits", recorded.path}).out;
  EXPECT_THAT(text, AllOf(HasSubstr("spin (waiting_program.cpp:"), Not(HasSubstr("condition"))));
  EXPECT_THAT(fields_of(recorded.report["diagnosis"], {"cause", "subject"}),
              ElementsAre("lock|ledger_mutex"));
}

TEST(Waits, AWaitsObjectIsNotTakenFromMemoryThatHasChangedSince) {
  const Recorded recorded({program_path("waiting_program"), "reused_memory"}, false);
  EXPECT_THAT(
      ask_skein({recorded.path}, "select distinct object from cpu_waits where call = 'ppoll'"),
      ElementsAre("pipe"));
}

TEST(Waits, RefusedPerfEventsAreANoteWithTheSettingToChange) {
  const Recorded recorded({"sleep", "0.1"}, false);
  EXPECT_THAT(fields_of(recorded.report["findings"], {"kind"}), ElementsAre("no_cpu_stacks"));
  EXPECT_THAT(recorded.outcome.err,
              AnyOf(HasSubstr("perf_event_paranoid"), HasSubstr("CONFIG_PERF_EVENTS")));
  EXPECT_EQ(run({skein_path(), "report", "--strict", recorded.path}).status, 0);
}

TEST(Waits, ThreadsTooShortToSeeAreToldOfAndAJoinIsNoCondition) {
  const Recorded recorded({program_path("waiting_program"), "churn"}, false);
  EXPECT_THAT(fields_of(recorded.report["findings"], {"kind"}), Contains("short_threads"));
  EXPECT_THAT(fields_of(recorded.report["waits"], {"reason"}),
              AllOf(Contains("child"), Not(Contains("condition"))));
}

TEST(Waits, NoSampleTakesNone) {
  const Recorded recorded({"sleep", "0.1"}, true, {"--no-sample"});
  EXPECT_THAT(ask_skein({recorded.path},
                        "select count(*) from cpu_waits union all select count(*) from samples"),
              ElementsAre("0", "0"));
}

TEST(Waits, NoneAreInAPause) {
  const Recorded recorded({"sleep", "1"}, false, {"--delay", "300ms", "--duration", "300ms"});
  EXPECT_THAT(ask_skein({recorded.path},
                        "select sum(w.dur_ns) > 200e6, sum(max(0, min(w.start_ns + w.dur_ns, "
                        "g.start_ns + g.dur_ns) - max(w.start_ns, g.start_ns))) < 5e6 "
                        "from cpu_waits w, gaps g"),
              ElementsAre("1|1"));
}

TEST(Waits, ASnapshotHasTheWaitThatIsGoingOn) {
  Puppet puppet({"--last", "5s"});
  puppet.perform({"sleep 100"});
  usleep(200'000);
  const std::string printed = puppet.control("snapshot").out;
  EXPECT_THAT(ask_skein({printed.substr(0, printed.size() - 1)},
                        "select reason from cpu_waits group by 1 having sum(dur_ns) > 50e6"),
              IsSupersetOf({"pipe", "sleep"}));
}

TEST(Waits, ASessionThatAProgramOpensHasThem) {
  REQUIRE_TOOL(!std::filesystem::exists("/proc/sys/kernel/yama/ptrace_scope") || geteuid() == 0,
               "leave to look at a process that is no descendant");
  const Scratch scratch;
  ASSERT_EQ(run(Words{"env", "SKEIN_OUTPUT=" + scratch / "t.skein"} +
                scripted({"zones a 1", "sleep 300"}))
                .status,
            0);
  EXPECT_THAT(ask_skein({scratch / "t.skein"},
                        "select sum(dur_ns) > 250e6 from cpu_waits "
                        "where reason = 'sleep' and stack_id is not null"),
              ElementsAre("1"));
}

TEST(Waits, ABuildIsATreeWithTheChainThatDecidedItsLength) {
  REQUIRE_TOOL(on_path("make"), "make");
  const Scratch scratch;
  write_file(scratch / "Makefile",
             "all: long short\n\tsleep 0.11\nlong:\n\tsleep 0.5\nshort: shorter\n\tsleep 0.12\n"
             "shorter:\n\tsleep 0.13\n");
  for (const bool has_perf_events : {false, has_perf_events_here()}) {
    const Recorded recorded({"make", "-j2", "-C", scratch.path()}, has_perf_events);
    Rows rows = fields_of(recorded.report["process_tree"], {"depth", "command", "on_chain"});
    EXPECT_THAT(rows, UnorderedElementsAre(StartsWith("0|make -j2"), "1|sleep 0.5|true",
                                           "1|sleep 0.13|false", "1|sleep 0.12|false",
                                           "1|sleep 0.11|true"));
    for (const json& process : recorded.report["process_tree"]) {
      const std::string command = process["command"];
      if (!command.starts_with("sleep ")) continue;
      // Its end must not be taken from the collector's own looks, which come five times a second.
      EXPECT_NEAR(process["wall_ns"].get<double>() / 1e9, std::stod(command.substr(6)), 0.05);
    }
    EXPECT_EQ(fields_of(recorded.report["path"], {"state", "thread"}).at(0), "sleep|sleep");
  }
}

TEST(Waits, AProcessThatIsFoundLateHasAllOfItsTime) {
  const Recorded recorded(
      {"sh", "-c", "sleep 0.1; kill -STOP $PPID; sleep 1 & sleep 0.3; kill -CONT $PPID; wait"},
      false);
  int found = 0;
  for (const json& process : recorded.report["process_tree"]) {
    if (process["command"] != "sleep 1") continue;
    ++found;
    EXPECT_NEAR(process["wall_ns"].get<double>() / 1e9, 1, 0.1);
    const Rows slept =
        ask_skein({recorded.path},
                  "select sum(dur_ns) / 1e9 from cpu_waits where reason = 'sleep' and thread = " +
                      process["pid"].dump());
    EXPECT_NEAR(std::stod(slept.at(0)), 1, 0.1);
  }
  EXPECT_EQ(found, 1);
}

}  // namespace
}  // namespace skein::test
