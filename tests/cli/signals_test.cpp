// Each signal reaches a recorded program once, however it is sent.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "base/text.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using namespace testing;

// What the program says of the signals that it caught, some time after the first.
std::string caught(int signal, const std::function<void(Puppet&)>& send) {
  Puppet puppet;
  puppet.perform({"catch " + std::to_string(signal)});
  send(puppet);
  puppet.perform({"await-signal", "sleep 400", "family", "spin 1"});
  const Outcome outcome = puppet.finish();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(load_trace(puppet.path()).zones.size(), 1);
  return outcome.out;
}

const auto once = HasSubstr("\n1 signals");

TEST(Signals, OneThatIsSentToRecordIsPassedOn) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGXCPU, SIGRTMIN + 3})
    EXPECT_THAT(caught(signal, [&](Puppet& puppet) { kill(puppet.collector(), signal); }), once)
        << signal;
}

// Unlike the others, two of these are never merged.
TEST(Signals, OneThatIsSentToTheGroupIsNotRepeated) {
  for (const int signal : {SIGTERM, SIGRTMIN})
    EXPECT_THAT(caught(signal, [&](Puppet& puppet) { kill(-puppet.collector(), signal); }), once);
}

TEST(Signals, TimeoutSendsOneToItsChildAndThenToTheGroup) {
  const auto like_timeout = [](Puppet& puppet) {
    kill(puppet.collector(), SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    kill(-puppet.collector(), SIGTERM);
  };
  EXPECT_THAT(caught(SIGTERM, like_timeout), once);
}

TEST(Signals, ASchedulerSendsOneToEachProcess) {
  const auto to_each = [](Puppet& puppet) {
    std::istringstream children(run({"pgrep", "-P", std::to_string(puppet.collector())}).out);
    kill(puppet.collector(), SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    for (pid_t child = 0; children >> child;) kill(child, SIGTERM);
  };
  EXPECT_THAT(caught(SIGTERM, to_each), once);
}

TEST(Signals, AProgramThatHasLeftTheGroupStillGetsOne) {
  const auto to_old_group = [](Puppet& puppet) {
    puppet.perform({"own-group"});
    kill(-puppet.collector(), SIGTERM);
  };
  EXPECT_THAT(caught(SIGTERM, to_old_group), once);
}

TEST(Signals, ALaterOneIsNotTakenForTheSame) {
  const auto twice = [](Puppet& puppet) {
    kill(-puppet.collector(), SIGTERM);
    puppet.perform({"await-signal", "sleep 400"});
    kill(puppet.collector(), SIGTERM);
  };
  EXPECT_THAT(caught(SIGTERM, twice), HasSubstr("\n2 signals"));
}

TEST(Signals, OneFromTheTerminalComesOnce) {
  REQUIRE_TOOL(on_path("script"), "script, from bsdutils");
  const Scratch scratch;
  const Words program = scripted({"catch 2", "say ready", "await-signal", "sleep 400", "family"});
  Child terminal({"script", "-qec",
                  "exec " + shell_command(recording(scratch / "t.skein", program)), "/dev/null"});
  terminal.await_output("ready");
  terminal.send("\x03");
  terminal.await_output("children");
  EXPECT_THAT(terminal.wait().out, HasSubstr("1 signals"));
}

TEST(Signals, RecordStopsAndGoesOnWithTheProgram) {
  Puppet puppet;
  const auto is_stopped = [](pid_t pid) {
    return run({"ps", "-o", "state=", "-p", std::to_string(pid)}).out == "T\n";
  };
  for (const pid_t target : {puppet.collector(), -puppet.collector()}) {
    kill(target, SIGTSTP);
    EXPECT_TRUE(
        eventually([&] { return is_stopped(puppet.collector()) && is_stopped(puppet.program()); }));
    kill(target, SIGCONT);
    puppet.perform({"spin 1", "sleep 200"});
  }
  EXPECT_EQ(puppet.finish().status, 0);
}

}  // namespace
}  // namespace skein::test
