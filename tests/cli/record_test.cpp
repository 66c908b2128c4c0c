// `skein record` stands between the user and the program without being felt.
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

TEST(Record, EndsWithThePathASummaryAndTheNextCommand) {
  const Scratch scratch;
  const Outcome outcome = run(
      Words{"env", "-C", scratch.path()} +
      recording("my trace.skein",
                scripted({"begin a", "kernel k a", "sleep 300", "end a", "thread spin 2, frame"})));
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err,
              testing::MatchesRegex("skein: wrote 'my trace.skein' .*\n"
                                    "  3 zones, 1 GPU operation and 1 other event on 2 threads\n"
                                    "  [0-9]+ CPU samples? and [0-9]+ waits?\n"
                                    "(  no_cpu_stacks.*)?"
                                    "  Next: skein report 'my trace.skein'\n"));
  EXPECT_EQ(run({"ls", "-A", scratch.path()}).out, "my trace.skein\n");
}

TEST(Record, PassesOnArgumentsAndStreams) {
  const Scratch scratch;
  const Words command = {"sh",    "-c", "cat; printf '<%s>' \"$@\"; echo oops >&2; exit 42",
                         "sh",    "-o", "[a,b]",
                         "",      "--", "report",
                         "--help"};
  for (const Words& dashes : {Words{"--"}, Words{}}) {
    Child child(Words{skein_path(), "record", "--force", "-o", scratch / "t.skein"} + dashes +
                command);
    child.send("input");
    const Outcome outcome = child.wait();
    EXPECT_EQ(outcome.out, "input<-o><[a,b]><><--><report><--help>");
    EXPECT_THAT(outcome.err, testing::StartsWith("oops\n"));
    EXPECT_EQ(outcome.status, 42);
  }
}

TEST(Record, TheProgramInheritsNoDescriptorOrSignalSettingOfOurs) {
  const Scratch scratch;
  const Words inspect = {"sh", "-c", "ls /proc/self/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status"};
  EXPECT_EQ(run(Words{"nohup"} + recording(scratch / "t.skein", inspect)).out,
            run(Words{"nohup"} + inspect).out);
}

TEST(Record, TheProgramStartsWithGlibcsOwnSignalsAsTheyWere) {
  const Scratch scratch;
  const Words inspect = {"grep", "^SigIgn", "/proc/self/status"};
  const auto run_cleanly = [](const Words& command) {
    return run(scripted({"default-32-and-33", "become exec " + shell_command(command)})).out;
  };
  EXPECT_EQ(run_cleanly(recording(scratch / "t.skein", inspect)), run_cleanly(inspect));
}

TEST(Record, WhatTheProgramClosesIsClosed) {
  const Scratch scratch;
  // The program ends only once the reader of its output, and of descriptor 3, has seen the end.
  const Words program = {"sh", "-c", R"(exec >&- 3>&-; until [ -e "$0" ]; do sleep 0.01; done)",
                         scratch / "seen"};
  Child child({"sh", "-c",
               shell_command(recording(scratch / "t.skein", program)) +
                   R"( 3>&1 | { cat; echo end; touch "$0"; })",
               scratch / "seen"});
  child.await_output("end");
  EXPECT_EQ(child.wait().status, 0);
}

TEST(Record, WorksWithItsStandardStreamsClosed) {
  const Scratch scratch;
  EXPECT_EQ(
      run({"sh", "-c",
           shell_command(recording(scratch / "t.skein", scripted({"spin 1"}))) + " <&- >&- 2>&-"})
          .status,
      0);
  EXPECT_THAT(load_trace(scratch / "t.skein").finding_lines(), testing::IsEmpty());
}

}  // namespace
}  // namespace skein::test
