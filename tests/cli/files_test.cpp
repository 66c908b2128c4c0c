// What Skein does to the files around it.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "base/text.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using namespace testing;

class Files : public Test {
 protected:
  [[nodiscard]] Outcome here(const Words& command) const {
    return run(Words{"env", "-C", scratch.path()} + command);
  }
  [[nodiscard]] Outcome skein(const Words& arguments) const {
    return here(Words{skein_path()} + arguments);
  }
  void record_zones(const std::string& name, int count = 1) const {
    ASSERT_EQ(here(recording(name, scripted({"spin " + std::to_string(count)}))).status, 0);
  }
  [[nodiscard]] std::string listing() const { return here({"ls", "-A"}).out; }
  [[nodiscard]] size_t zones_in(const std::string& name) const {
    return load_trace(scratch / name).zones.size();
  }
  [[nodiscard]] mode_t mode_of(const std::string& name) const {
    return static_cast<mode_t>(std::filesystem::status(scratch / name).permissions());
  }

  Scratch scratch;
};

TEST_F(Files, ARecordingReplacesNoOtherFileUnlessForced) {
  write_file(scratch / "job.sh", "echo ran");
  const Outcome refused = skein({"record", "-o", "job.sh", "--", "sh", "job.sh"});
  EXPECT_EQ(refused.status, 125);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("'job.sh' exists"), HasSubstr("--force")));

  const Outcome session = here(Words{"SKEIN_OUTPUT=job.sh"} + scripted({"say ran"}));
  EXPECT_EQ(session.out, "ran\n");
  EXPECT_THAT(session.err, HasSubstr("'job.sh' exists"));
  EXPECT_EQ(read_file(scratch / "job.sh"), "echo ran");

  EXPECT_EQ(here(recording("job.sh", scripted({"spin 2"}), {"--force"})).status, 0);
  EXPECT_EQ(zones_in("job.sh"), 2);
  EXPECT_EQ(listing(), "job.sh\n");
}

TEST_F(Files, AnEarlierRecordingIsSetAside) {
  record_zones("t.skein", 1);
  record_zones("t.skein", 2);
  EXPECT_THAT(here(recording("t.skein", {"false"})).err,
              StartsWith("skein: the earlier trace is now " + shell_word(scratch / "t.skein.2")));
  EXPECT_EQ(zones_in("t.skein.1"), 1);
  EXPECT_EQ(zones_in("t.skein.2"), 2);
  EXPECT_EQ(zones_in("t.skein"), 0);
}

TEST_F(Files, AProgramThatCannotStartLeavesTheEarlierRecordingInPlace) {
  record_zones("t.skein", 3);
  write_file(scratch / "script", "#!/no/such/shell\n");
  chmod((scratch / "script").c_str(), 0700);
  EXPECT_EQ(here(recording("t.skein", {"./script"})).status, 127);
  EXPECT_EQ(listing(), "script\nt.skein\n");
  EXPECT_EQ(zones_in("t.skein"), 3);
}

TEST_F(Files, EachProgramOfAScriptKeepsItsSession) {
  const Outcome outcome =
      here({"SKEIN_OUTPUT=so.skein", "sh", "-c", R"(for n in 1 2 4; do "$0" "spin $n"; done)",
            program_path("scripted")});
  EXPECT_THAT(outcome.err, HasSubstr("so.skein.2"));
  EXPECT_EQ(load_traces({scratch / "so.skein", scratch / "so.skein.1", scratch / "so.skein.2"})
                .zones.size(),
            7);
}

TEST_F(Files, AKilledRecordingIsSetAsideWithItsBuffers) {
  for (const bool is_beside : {false, true}) {
    Puppet puppet;
    kill(puppet.collector(), SIGSTOP);
    puppet.perform({"spin 5"});
    kill(-puppet.collector(), SIGKILL);
    puppet.finish();
    if (is_beside) run({"mv", live_folder_of(puppet.path()), puppet.path() + ".live"});
    record_zones("other.skein");
    EXPECT_THAT(run({skein_path(), "export", scratch / "other.skein", "-o", puppet.path()}).err,
                HasSubstr("is what a killed recording has left"));
    run(recording(puppet.path(), {"true"}));
    EXPECT_EQ(load_trace(puppet.path() + ".1").zones.size(), 5);
  }
}

TEST_F(Files, TheProgramsFolderHoldsOnlyTheTrace) {
  EXPECT_EQ(here(recording("t.skein", {"ls", "-A"})).out, "t.skein\n");
}

TEST_F(Files, BuffersAreRemovedAMonthAfterTheirTrace) {
  const auto kill_recording = [&](const std::string& name) {
    run(recording(scratch / name, {"sh", "-c", "kill -9 0"}, {"--live-folder", scratch.path()}));
    return live_folder_of(scratch / name);
  };
  const Words folders = {kill_recording("kept"), kill_recording("old"), kill_recording("young")};
  run({"touch", "-d", "40 days ago", folders[0] + "/buffers", folders[1] + "/buffers"});
  run({"rm", scratch / "old", scratch / "young"});
  run(recording(scratch / "next", {"true"}, {"--live-folder", scratch.path()}));
  EXPECT_TRUE(std::filesystem::exists(folders[0]));
  EXPECT_FALSE(std::filesystem::exists(folders[1]));
  EXPECT_TRUE(std::filesystem::exists(folders[2]));
}

TEST_F(Files, ATraceThatTheProgramRemovesOrMovesIsSaved) {
  const auto summary_after = [&](const std::string& deed) {
    return here(recording("out/t.skein",
                          {"sh", "-c", "\"$0\" 'spin 4'; " + deed, program_path("scripted")},
                          {"--force", "--live-folder", "."}))
        .err;
  };
  std::filesystem::create_directory(scratch / "out");
  EXPECT_THAT(summary_after("rm out/t.skein"),
              StartsWith("skein: out/t.skein was moved, removed or overwritten"));
  EXPECT_EQ(zones_in("out/t.skein"), 4);
  EXPECT_THAT(summary_after("mv out/t.skein moved"),
              HasSubstr("wrote " + shell_word(scratch / "moved")));
  EXPECT_THAT(summary_after("echo hello >out/t.skein"),
              ContainsRegex("wrote .*skein-[0-9a-f]+\\.skein"));
  EXPECT_THAT(summary_after("rm -r out moved skein-*.skein"),
              ContainsRegex("wrote .*skein-[0-9a-f]+\\.skein"));
  const std::string spare = listing();
  EXPECT_EQ(zones_in(spare.substr(0, spare.size() - 1)), 4);
}

TEST_F(Files, AnExportReplacesNoOtherFileUnlessForced) {
  record_zones("t.skein");
  write_file(scratch / "package.json", R"({"name": "shop", "model_version": 2, "ph": 7})");
  write_file(scratch / "logo.svg", "<?xml version=\"1.0\"?><svg/>");
  write_file(scratch / "index.html", "<!doctype html><title>Shop</title>");
  write_file(scratch / "prices.csv", "id,price\n1,2\n");
  write_file(scratch / "notes.skein", "eggs 12\n");
  write_file(scratch / "model.pftrace", "\n\3\x12\1a\n\3\x12\1b\n\3\x12\1c");
  ASSERT_EQ(
      here({"sh", "-c", "sqlite3 app.db 'create table users(name)'; gzip -k package.json"}).status,
      0);
  for (const std::string name : {"package.json", "package.json.gz", "logo.svg", "index.html",
                                 "prices.csv", "notes.skein", "model.pftrace", "app.db"}) {
    SCOPED_TRACE(name);
    const std::string content = read_file(scratch / name);
    const Outcome refused = skein({"export", "t.skein", "-o", name});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("--force"));
    EXPECT_EQ(read_file(scratch / name), content);
    EXPECT_EQ(skein({"export", "t.skein", "-o", name, "--force"}).status, 0);
    EXPECT_NE(read_file(scratch / name), content);
    // Now it is an earlier export.
    EXPECT_EQ(skein({"export", "t.skein", "-o", name}).status, 0);
  }
  write_file(scratch / "logo.svg", "<svg/>");
  EXPECT_EQ(skein({"diff", "--base", "t.skein", "--new", "t.skein", "--flame", "logo.svg"}).status,
            2);
}

TEST_F(Files, RecordingsArePrivateAndExportsNoLessSo) {
  const mode_t earlier = umask(022);
  ASSERT_EQ(here(recording("t.skein", scripted({"spin 1", "snapshot"}))).status, 0);
  EXPECT_EQ(mode_of("t.skein"), 0600);
  EXPECT_EQ(mode_of("t.1.skein"), 0600);
  for (const std::string name : {"t.json", "t.db"}) {
    chmod((scratch / "t.skein").c_str(), 0600);
    EXPECT_EQ(skein({"export", "t.skein", "-o", name}).status, 0);
    EXPECT_EQ(mode_of(name), 0600) << name;

    chmod((scratch / "t.skein").c_str(), 0644);
    EXPECT_EQ(skein({"export", "t.skein", "-o", name}).status, 0);
    EXPECT_EQ(mode_of(name), 0600) << name;
    EXPECT_EQ(skein({"export", "t.skein", "-o", "new-" + name}).status, 0);
    EXPECT_EQ(mode_of("new-" + name), 0644) << name;
  }
  umask(earlier);
}

TEST_F(Files, AnInterruptedExportLeavesNothing) {
  record_zones("t.skein", 2'000'000);
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    for (const std::string name : {"t.db", "t.ctf"}) {
      Child child({skein_path(), "export", scratch / "t.skein", "-o", scratch / name});
      ASSERT_TRUE(eventually([&] {
        return here({"sh", "-c", "ls -d .skein-*/draft"}).status == 0;
      }));
      kill(-child.pid(), signal);
      // It may have been too quick for us.
      if (child.wait().signal == 0) std::filesystem::remove_all(scratch / name);
      if (signal == SIGKILL) eventually([&] { return listing() == "t.skein\n"; });
      EXPECT_EQ(listing(), "t.skein\n") << name << " " << signal;
    }
  }
}

}  // namespace
}  // namespace skein::test
