// Sessions that a program opens itself, without `skein record`.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Sessions : public testing::Test {
 protected:
  [[nodiscard]] Words with_output(const Words& command) const {
    return Words{"env", "SKEIN_OUTPUT=" + path} + command;
  }
  [[nodiscard]] bool is_finished() const { return live_folder_of(path).empty(); }

  Scratch scratch;
  std::string path = scratch / "trace.skein";
};

TEST_F(Sessions, AChildThatHasJustEndedDoesNotKeepTheFileOpen) {
  EXPECT_EQ(run(with_output(scripted({"spin 5", "system sleep 0.02"}))).status, 0);
  EXPECT_TRUE(is_finished());
}

TEST_F(Sessions, SkeinOutputGivesAWholeFileByTheTimeTheProgramEnds) {
  // The sampler would also list the child that LeakSanitizer starts.
  const Words options = is_sanitized() ? Words{"SKEIN_OPTIONS=--no-sample"} : Words{};
  const Outcome outcome = run(with_output(options + scripted({"spin 5", "say hello", "exit 3"})));
  EXPECT_TRUE(is_finished());
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out + outcome.err, "hello\n");

  const Trace trace = load_trace(path);
  EXPECT_EQ(trace.catalog.info.state, TraceState::closed);
  EXPECT_EQ(zone_counts(trace), (Counts{{"spin", 5}}));
  ASSERT_EQ(trace.catalog.processes.size(), 1);
  EXPECT_EQ(trace.catalog.processes.begin()->status, 3);
}

TEST_F(Sessions, TheCollectorIsNoChildOfTheProgram) {
  EXPECT_EQ(run(scripted({"catch " + std::to_string(SIGCHLD), "start " + path, "family", "stop",
                          "sleep 50", "family"}))
                .out,
            "start ok\n0 signals, no children\nstop ok\n0 signals, no children\n");
}

TEST_F(Sessions, TheCollectorFinishesAfterAKill) {
  EXPECT_EQ(run(with_output(scripted({"in last spin 5, die 9"}))).signal, SIGKILL);
  EXPECT_EQ(zone_counts(load_trace(path)), (Counts{{"last", 1}, {"spin", 5}}));
  ASSERT_TRUE(eventually([&] { return is_finished(); }));
  EXPECT_EQ(outline(load_trace(path)).at(0), "last...");
}

TEST_F(Sessions, ChildrenJoinEvenAfterTheirParentHasGone) {
  run(Words{"env", "-C", scratch.path(), "SKEIN_OUTPUT=trace.skein"} +
      scripted({"chdir /", "spawn zones spawned 1", "orphan sleep 400, zones forked 1",
                "spawn-orphan sleep 400, zones late 1"}));
  ASSERT_TRUE(eventually([&] { return is_finished(); }));
  EXPECT_EQ(zone_counts(load_trace(path)), (Counts{{"forked", 1}, {"late", 1}, {"spawned", 1}}));
}

TEST_F(Sessions, ADaemonIsFollowedBeforeItsFirstEvent) {
  // Its parent leaves as in daemon(3), without exit handlers.
  run(with_output(scripted({"orphan sleep 800, zones daemon 1", "_exit 0"})));
  ASSERT_TRUE(eventually([&] { return is_finished(); }));
  EXPECT_EQ(zone_counts(load_trace(path)), (Counts{{"daemon", 1}}));
}

TEST_F(Sessions, AScriptThatIsLeftInTheBackgroundIsAwaited) {
  run(with_output(
      scripted({"system (sleep 0.8; '" + program_path("scripted") + "' 'zones late 1') &"})));
  ASSERT_TRUE(eventually([&] { return is_finished(); }));
  EXPECT_EQ(zone_counts(load_trace(path)), (Counts{{"late", 1}}));
}

TEST_F(Sessions, ASubreaperDoesNotAdoptTheCollector) {
  EXPECT_EQ(run(scripted({"subreaper", "start " + path, "family", "stop"})).out,
            "start ok\n0 signals, no children\nstop ok\n");
}

TEST_F(Sessions, TheFlightRecorderSeesACrashOutsideAnyZone) {
  run(Words{"env", "SKEIN_OPTIONS=--last 10s"} +
      with_output(scripted({"zones before 1", "die 11"})));
  ASSERT_TRUE(eventually([&] { return is_finished(); }));
  EXPECT_EQ(zone_counts(load_trace(scratch / "trace.1.skein")), (Counts{{"before", 1}}));
}

TEST_F(Sessions, ProgramsThatRunSideBySideShareTheFile) {
  Child first(with_output(scripted({"zones first 1", "say ready", "listen"})));
  first.await_output("ready");
  EXPECT_EQ(run(with_output(scripted({"zones second 2"}))).err, "");
  first.wait();
  EXPECT_EQ(zone_counts(load_trace(path)), (Counts{{"first", 1}, {"second", 2}}));
}

TEST_F(Sessions, SkeinOptionsAreThoseOfRecord) {
  run(with_output(Words{"SKEIN_OPTIONS=--categories io"} + scripted({"categories"})));
  EXPECT_THAT(outline(load_trace(path)), ElementsAre("read"));
}

TEST_F(Sessions, AnUnwritableOutputIsOneLineAndTheProgramRuns) {
  path = scratch / "missing/trace.skein";
  const Outcome outcome = run(with_output(scripted({"spin 1", "say ran"})));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "ran\n");
  EXPECT_THAT(outcome.err, testing::MatchesRegex("skein: cannot write '.*trace.skein': [^\n]*\n"));
}

TEST_F(Sessions, StartAndStopRepeat) {
  const Outcome outcome =
      run(scripted({"name early", "spin 1", "start " + scratch / "a", "begin across", "async job",
                    "spin 2", "stop", "spin 4", "start " + scratch / "b", "spin 8", "end across",
                    "async-end job", "fork spin 16", "stop"}));
  EXPECT_EQ(outcome.out, "start ok\nstop ok\nstart ok\nstop ok\n");
  EXPECT_THAT(outline(load_trace(scratch / "a")), ElementsAre("across...", "  spin", "  spin"));
  const Trace second = load_trace(scratch / "b");
  EXPECT_EQ(zone_counts(second), (Counts{{"spin", 24}}));
  EXPECT_THAT(second.finding_lines(), IsEmpty());
  EXPECT_EQ(second.catalog.threads.at(second.zones[0].thread).name, "early");
}

TEST_F(Sessions, MisuseGivesErrorNumbers) {
  const Outcome outcome =
      run(scripted({"stop", "snapshot", "start " + path + " --bogus", "start " + path,
                    "start " + scratch / "b", "stop", "stop"}));
  EXPECT_EQ(
      outcome.out,
      "stop ENOENT\nsnapshot ENOENT\nstart EIO\nstart ok\nstart EBUSY\nstop ok\nstop ENOENT\n");
  EXPECT_THAT(outcome.err, HasSubstr("--bogus"));
}

TEST_F(Sessions, RecordOutranksTheProgramsOwnSession) {
  const auto [outcome, trace] =
      record(with_output(scripted({"start " + path, "spin 1", "stop", "spin 1"})));
  EXPECT_EQ(outcome.out, "start EBUSY\nstop ENOENT\n");
  EXPECT_EQ(zone_counts(trace), (Counts{{"spin", 2}}));
  EXPECT_FALSE(std::filesystem::exists(path));
}

// The ways into a session: `skein record`, the variable, and skein_start() in a static constructor.
class Statics : public Sessions, public testing::WithParamInterface<std::string> {
 protected:
  Counts zones_of(const Words& command) {
    const Outcome outcome =
        run(GetParam() == "record" ? recording(path, command)
                                   : Words{"env", GetParam() + "=" + path} + command);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(is_finished());
    return zone_counts(load_trace(path));
  }
};

TEST_P(Statics, ConstructorsAndDestructorsAreRecorded) {
  EXPECT_EQ(zones_of({program_path("statics")}),
            (Counts{{"constructor", 1}, {"destructor", 1}, {"unload", 1}, {"work", 1}}));
}

TEST_P(Statics, NamesOutliveALibraryThatIsUnloaded) {
  EXPECT_EQ(zones_of({program_path("plugin_host"), in_build("tests/lib/libplugin.so")}),
            (Counts{{"constructor", 3}, {"destructor", 3}, {"unload", 3}, {"work", 3}}));
}

INSTANTIATE_TEST_SUITE_P(Sessions, Statics, testing::Values("record", "SKEIN_OUTPUT", "OWN_TRACE"));

}  // namespace
}  // namespace skein::test
