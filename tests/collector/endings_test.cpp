// How descendants end, and those that record nothing.
#include <gmock/gmock.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using namespace testing;

bool kernel_tells_endings() {
  utsname system{};
  uname(&system);
  return strverscmp(system.release, "6.15") >= 0;
}

const std::string segfault = "die " + std::to_string(SIGSEGV);

TEST(Endings, AWorkerThatCrashesAtOnceFailsStrict) {
  const Scratch scratch;
  const Outcome outcome =
      run(recording(scratch / "t.skein", scripted({"fork begin work, " + segfault})));
  EXPECT_EQ(outcome.status, 0);
  const Outcome report = run({skein_path(), "report", "--strict", scratch / "t.skein"});
  EXPECT_EQ(report.status, 1);
  if (!kernel_tells_endings()) return;
  EXPECT_THAT(outcome.err, HasSubstr("'scripted' was killed by SIGSEGV"));
  EXPECT_THAT(report.out, AllOf(HasSubstr("killed by SIGSEGV"), Not(HasSubstr("status unknown"))));
}

TEST(Endings, SoDoesOneThatRecordsNothing) {
  const Trace trace =
      record({"sh", "-c", "sh -c 'ulimit -c 0; sleep 1; kill -SEGV $$'; true"}).trace;
  if (!kernel_tells_endings()) GTEST_SKIP() << "only its parent can know, before Linux 6.15";
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"crashed", 1}}));
}

TEST(Endings, WhereTheKernelDoesNotTellAWorkerVanishes) {
  const Scratch scratch;
  const Words command =
      recording(scratch / "t.skein", scripted({"fork begin work, " + segfault, "fork spin 1"}));
  run(Words{program_path("busy_program"), "without-ioctl"} + command);
  const Trace trace = load_trace(scratch / "t.skein");
  // The collector may come upon its zombie before its parent does.
  EXPECT_EQ(trace.count_of("vanished") + trace.count_of("crashed"), 1);
}

TEST(Endings, AWorkerThatIsDismissedIsNoFinding) {
  const Trace trace = record(scripted({"fork spin 1, _exit 0", "fork spin 1, die 15"})).trace;
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST(Endings, AZoneEndsAtAnExecOfAnyProgram) {
  for (const Words& options : {Words{}, Words{"--drop"}}) {
    const Trace trace =
        record(scripted({"begin open", "sleep 50", "become sleep 2; exit 3"}), options).trace;
    ASSERT_THAT(outline(trace), ElementsAre("open..."));
    const Process& before = trace.catalog.process_of(trace.zones[0].thread);
    EXPECT_EQ(before.ending, Ending::exec);
    const auto after = std::ranges::find(trace.catalog.processes, "sh", &Process::name);
    ASSERT_NE(after, trace.catalog.processes.end());
    EXPECT_EQ(std::pair(after->pid, after->status), std::pair(before.pid, 3));
    EXPECT_LE(trace.zones[0].end(), after->end - 1'900'000'000);
  }
}

TEST(Outsiders, OneWithoutTheVariablesIsAFindingHoweverShortItsLife) {
  const Trace trace =
      record({"sh", "-c", R"(env -i "$0" 'spin 1'; env -i sleep 0.3)", program_path("scripted")})
          .trace;
  EXPECT_THAT(
      trace.finding_lines(),
      ElementsAre(AllOf(StartsWith("process_not_recorded: 'scripted'"), HasSubstr("env -i"))));
  EXPECT_EQ(trace.count_of("process_not_recorded"), 1);
}

TEST(Outsiders, OneWithoutLibskeinIsIfItsHeapWasWanted) {
  const Scratch scratch;
  run(for_preloading() +
      recording(scratch / "t.skein", {"sh", "-c", "env -i sleep 1; true"}, {"--heap"}));
  EXPECT_THAT(load_trace(scratch / "t.skein").finding_lines(),
              ElementsAre(StartsWith("process_not_recorded: 'sleep'")));
}

TEST(Outsiders, OneOfAnotherUserIsAFinding) {
  REQUIRE_TOOL(geteuid() == 0, "root");
  // That user may not be able to enter the build's folder.
  const Scratch scratch;
  run({"sh", "-c", R"(chmod 755 "$0"; cp "$1" "$2" "$0")", scratch.path(), program_path("scripted"),
       in_build("lib/libskein.so.1")});
  const Recording recorded =
      record({"setpriv", "--reuid=65534", "env", "LD_LIBRARY_PATH=" + scratch.path(),
              scratch / "scripted", "spin 1", "sleep 300"});
  EXPECT_THAT(recorded.trace.finding_lines(), ElementsAre(HasSubstr("it ran as another user")))
      << recorded.outcome.err;
  EXPECT_EQ(recorded.trace.count_of("process_not_recorded"), 1);
}

}  // namespace
}  // namespace skein::test
