// Each mistake gives one line, with its cause and its remedy.
#include <gmock/gmock.h>

#include <filesystem>

#include "support/scripted.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

class Errors : public testing::Test {
 protected:
  Errors() {
    random_sketch(1).save(scratch / "good.skein");
    write_file(scratch / "empty.skein", "");
    write_file(scratch / "notes.skein", "not a trace at all\n");
    write_file(scratch / "headless-script", "no interpreter line\n");
    std::filesystem::permissions(scratch / "headless-script", std::filesystem::perms::owner_all);
  }

  void expect_refusal(const Words& words, int status, const std::string& cause,
                      const std::string& remedy) {
    const std::string before = listing();
    const Outcome outcome = run(Words{"env", "-C", scratch.path(), skein_path()} + words);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::MatchesRegex("skein: [^\n]*" + cause + "[^\n]*; [^\n]*" +
                                                   remedy + "[^\n]*\n"));
    EXPECT_EQ(listing(), before);
  }

  [[nodiscard]] std::string listing() const {
    return run({"sh", "-c", "cd \"$0\" && ls -A && cksum *", scratch.path()}).out;
  }

  Scratch scratch;
};

TEST_F(Errors, AProgramThatCannotBeRun) {
  expect_refusal({"record", "-o", "good.skein", "--", "no-such-program"}, 127,
                 "cannot run 'no-such-program'", "PATH");
  expect_refusal({"record", "--", "headless-script"}, 127, "cannot run 'headless-script'",
                 "write ./headless-script");
  expect_refusal({"record", "--", "./notes.skein"}, 126, "Permission denied", "chmod");
  expect_refusal({"record", "--", "./headless-script"}, 126, "Exec format error", "#!");
  expect_refusal({"record"}, 125, "no program", "-- PROGRAM");
}

TEST_F(Errors, AnOutputThatCannotBeWritten) {
  expect_refusal({"record", "-o", "no/t.skein", "--", "true"}, 125, "cannot write 'no/t.skein'",
                 "folder exists");
  expect_refusal({"record", "-o", ".", "--", "true"}, 125, "Is a directory", "name a file");
  expect_refusal({"record", "-o", "/dev/null", "--", "true"}, 125, "not a regular file", "-o");
  expect_refusal({"record", "-o", "headless-script", "--", "./headless-script"}, 125,
                 "would replace the program", "-o");
  expect_refusal({"record", "--live-folder", "no", "-o", "good.skein", "--", "true"}, 125,
                 "cannot create", "folder exists");
  expect_refusal({"export", "good.skein", "-o", "no/t.json"}, 2, "cannot write 'no/t.json'",
                 "folder exists");
  expect_refusal({"export", "good.skein", "-o", "/dev/full", "--format", "chrome"}, 2, "No space",
                 "free some");
  expect_refusal({"export", "good.skein", "-o", "./good.skein"}, 2, "also an input",
                 "another name");
  expect_refusal({"export", "good.skein", "-o", "t.txt"}, 2, "cannot tell the format", "chrome");
}

TEST_F(Errors, AnOptionOfAnotherFormat) {
  expect_refusal({"export", "good.skein", "-o", "t.json.gz", "--table", "zones"}, 2,
                 "--table does not apply to the chrome format", "csv");
  expect_refusal({"export", "good.skein", "-o", "t.svg", "--format", "csv", "--weight", "peak"}, 2,
                 "--weight does not apply to the csv format", "folded");
  expect_refusal({"diff", "--base", "good.skein", "--new", "good.skein", "--weight", "peak"}, 2,
                 "--weight requires --flame", "--help");
}

TEST_F(Errors, AnInputThatIsNoTrace) {
  expect_refusal({"report", "missing.skein"}, 2, "cannot read 'missing.skein'", "check the path");
  expect_refusal({"report", "empty.skein"}, 2, "'empty.skein' is empty", "skein record");
  expect_refusal({"report", "notes.skein"}, 2, "'notes.skein' is not a trace",
                 "one of these: a .skein file");
  expect_refusal({"report", "."}, 2, "is a folder", "name the files");
  expect_refusal({"export", "good.skein", "notes.skein", "-o", "t.json"}, 2, "is not a trace",
                 "one of these: a .skein file");
  expect_refusal({"ctl", "good.skein", "stop"}, 2, "is not being recorded", "skein record");
}

TEST_F(Errors, BadUsage) {
  expect_refusal({}, 2, "no command", "--help");
  expect_refusal({"reprot"}, 2, "reprot", "--help");
  expect_refusal({"report", "good.skein", "--from", "soon"}, 2, "'soon' is not a duration",
                 "250ms");
  expect_refusal({"export", "good.skein", "-o", "t.json", "--within", "nothing"}, 2,
                 "no zone is called", "skein report");
  expect_refusal({"record", "--lsat", "1s", "--", "true"}, 125, "no option '--lsat'", "--help");
  expect_refusal({"record", "--period", "1s", "--duration", "2s", "--", "true"}, 125, "--period",
                 "--duration");
  for (const char* size : {"2G", "16K", "much"}) {
    expect_refusal({"record", "--buffer-size", size, "--", "true"}, 125, "--buffer-size",
                   "4M to 1G");
  }
  expect_refusal({"ctl", "good.skein", "halt"}, 2, "'halt' is not an action", "stop");
}

TEST_F(Errors, AFileThatIsBeingRecorded) {
  const Puppet puppet;
  expect_refusal({"record", "-o", puppet.path(), "--", "true"}, 125, "being recorded",
                 "another name");
}

}  // namespace
}  // namespace skein::test
