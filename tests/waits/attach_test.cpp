// `skein record --pid`, and that looking at a program does it no harm.
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "waits/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

class Attach : public Test {
 protected:
  void SetUp() override {
    std::string scope;
    std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> scope;
    REQUIRE_TOOL(scope.empty() || scope == "0", "kernel.yama.ptrace_scope of 0");
  }

  [[nodiscard]] Words attaching(pid_t pid, const Words& options) const {
    return Words{skein_path(), "record", "--force", "-o", path, "--pid", std::to_string(pid)} +
           options;
  }

  Scratch scratch;
  std::string path = scratch / "trace.skein";
};

TEST_F(Attach, NoCallIsCutShortEvenIfSkeinIsKilled) {
  Child program(as_ordinary_user(true) + Words{program_path("waiting_program"), "touchy"});
  program.await_output("ready");
  for (const bool has_perf_events : {true, false}) {
    const Words skein = as_ordinary_user(has_perf_events) +
                        attaching(program.pid(), {"--live-folder", scratch.path()});
    const Outcome outcome = run(skein + Words{"--duration", "500ms"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(ask_skein({path}, "select distinct call from cpu_waits where stack_id is not null"),
                IsSupersetOf(std::vector<Matcher<std::string>>{StartsWith("epoll_"),
                                                               Eq("rt_sigtimedwait"), Eq("read")}));
    Child killed(skein + Words{"--sample"});
    usleep(300'000);
    kill(killed.pid(), SIGKILL);
    killed.wait();
  }
  EXPECT_EQ(program.wait().out, "ready\n0 disturbances\n");
}

TEST_F(Attach, EndsOnCtrlCOrWithTheProcessAndHasItsDescendants) {
  Child shell({"sh", "-c", "echo ready; cat; true"});
  shell.await_output("ready");
  for (const bool is_interrupted : {true, false}) {
    Child skein(attaching(shell.pid(), {}));
    ASSERT_TRUE(eventually([&] { return skein.errors().find("Ctrl-C") != std::string::npos; }));
    usleep(200'000);
    is_interrupted ? void(kill(skein.pid(), SIGINT)) : void(shell.wait());
    EXPECT_EQ(skein.wait().status, 0);
    EXPECT_THAT(
        ask_skein(
            {path},
            "select thread_name, reason from cpu_waits group by 1, 2 having sum(dur_ns) > 1e8"),
        UnorderedElementsAre("sh|child", StartsWith("cat|")));
    EXPECT_THAT(ask_skein({path}, "select state from trace"), ElementsAre("complete"));
  }
}

TEST_F(Attach, ReachesIntoAContainer) {
  const Words container = {"unshare", "--user", "--map-root-user", "--mount",
                           "--pid",   "--fork", "--mount-proc"};
  REQUIRE_TOOL(run(container + Words{"true"}).status == 0, "permission to make namespaces");
  // The program's file is in the container alone.
  std::filesystem::create_directory(scratch / "inside");
  Child program(
      container +
      Words{
          "sh", "-c",
          R"(mount -t tmpfs none "$0" && cp "$1" "$0/p" && echo ready && while "$0/p" server; do :; done)",
          scratch / "inside", program_path("waiting_program")});
  program.await_output("ready");
  EXPECT_EQ(run(attaching(program.pid(), {"--duration", "1500ms"})).status, 0);
  const nlohmann::json lock = report_json({path})["contended_locks"][0];
  EXPECT_EQ(lock["name"], "ledger_mutex");
  EXPECT_EQ(lock["waiters"][0]["function"], "wait_for_lock");
  EXPECT_EQ(lock["holders"][0]["thread"], "holder");
}

TEST_F(Attach, AZombieIsSaidToHaveEnded) {
  const Child zombie({"true"});
  siginfo_t ended{};
  ASSERT_EQ(waitid(P_PID, zombie.pid(), &ended, WEXITED | WNOWAIT), 0);
  EXPECT_THAT(run(attaching(zombie.pid(), {})).err, HasSubstr("has ended"));
}

TEST_F(Attach, ARefusalNamesWhatIsMissing) {
  EXPECT_THAT(run(attaching(INT_MAX, {})).err, HasSubstr("there is no process"));
  EXPECT_THAT(run(attaching(getpid(), {"--heap"})).err, HasSubstr("--heap does not go with --pid"));
  REQUIRE_TOOL(geteuid() == 0, "root, to start a process as another user");
  Child other({"setpriv", "--reuid=65534", "sh", "-c", "echo ready; cat"});
  other.await_output("ready");
  const Outcome outcome = run(as_ordinary_user(true) + attaching(other.pid(), {}));
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("user 65534"), HasSubstr("CAP_SYS_PTRACE")));
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(Attach, NamesTheSlowScriptOfARedisThatAnswersEveryRequest) {
  REQUIRE_TOOL(on_path("redis-server") && on_path("redis-benchmark"), "Redis");
  REQUIRE_PERF_EVENTS_IF(true);
  const std::string socket = scratch / "redis";
  const Child server({"redis-server", "--port", "0", "--unixsocket", socket, "--save", "", "--dir",
                      scratch.path()});
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(socket); }));
  Child skein(attaching(server.pid(), {}));
  ASSERT_TRUE(eventually([&] { return skein.errors().find("Ctrl-C") != std::string::npos; }));
  Child load({"redis-benchmark", "-s", socket, "-n", "20000", "-q", "incr", "hits"});
  EXPECT_EQ(run({"redis-cli", "-s", socket, "eval",
                 "local n = 0 for i = 1, 1e8 do n = n + 1 end return n", "0"})
                .out,
            "100000000\n");
  EXPECT_EQ(load.wait().status, 0);
  kill(skein.pid(), SIGINT);
  EXPECT_EQ(skein.wait().status, 0);

  EXPECT_EQ(run({"redis-cli", "-s", socket, "get", "hits"}).out, "20000\n");
  EXPECT_THAT(
      ask_skein(
          {path},
          "select 2 * sum(period_ns) > (select sum(period_ns) from samples) from samples "
          "where stack_id in (select stack_id from stacks where function = 'evalGenericCommand')"),
      ElementsAre("1"));
}

}  // namespace
}  // namespace skein::test
