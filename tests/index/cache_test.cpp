// The cache saves work, and never shows in a result.
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "index/support.hpp"
#include "questions/report.hpp"
#include "support/scripted.hpp"
#include "view/session.hpp"

namespace skein::test {
namespace {

using namespace testing;
namespace fs = std::filesystem;

class IndexCache : public Test {
 protected:
  [[nodiscard]] std::string json_with(const std::string& name) const {
    write_file(
        scratch / "t.json",
        R"([{"ph": "X", "pid": 1, "tid": 1, "ts": 1, "dur": 5, "name": ")" + name + R"("}])");
    return scratch / "t.json";
  }

  // Of a report and of a query, which between them need every part but the viewer's.
  static std::string answers(const Words& arguments, const Words& wrapper = {}) {
    std::string all;
    for (const Words& command :
         {Words{"report", "--json"},
          {"sql", "-q", "select name, count(*), sum(self_ns) from zones group by 1"}}) {
      const Outcome outcome = run(wrapper + Words{skein_path()} + command + arguments);
      EXPECT_EQ(outcome.status, 0);
      EXPECT_EQ(outcome.err, "");
      all += outcome.out;
    }
    return all;
  }

  OwnCache cache;
  Scratch scratch;
};

TEST_F(IndexCache, NothingIsWorkedOutTwice) {
  const std::string path = json_with("one");
  const auto steps_of = [&](const timeline::Selection& selection, auto&& ask) {
    std::set<std::string> steps;
    index::Index index({{path}, selection}, [&](std::string_view step, double /*done*/) {
      if (!step.empty()) steps.emplace(step);
    });
    ask(index);
    return steps;
  };
  const auto report = [](index::Index& index) {
    EXPECT_EQ(questions::report_on(index, {}).zones.at(0).name, "one");
  };
  const auto query = [](index::Index& index) {
    EXPECT_THAT(scanned(index, *tables::find_table("zones")), SizeIs(1));
  };
  EXPECT_THAT(steps_of({}, report), ElementsAre("Importing", "Reading"));
  EXPECT_THAT(steps_of({}, report), IsEmpty());
  EXPECT_THAT(steps_of({.from = 1}, report), ElementsAre("Reading"));
  EXPECT_THAT(steps_of({}, query), ElementsAre("Indexing"));
  EXPECT_THAT(steps_of({}, query), IsEmpty());
}

TEST_F(IndexCache, OptionsThatChangeTheFiguresGetTheirOwn) {
  Simulation program;
  for (int i = 0; i < 6; ++i) program.work("turn", 10);
  const std::string path = program.saved();
  EXPECT_THAT(report_json({path})["steps"], IsEmpty());
  EXPECT_THAT(fields_of(report_json({path, "--step", "turn"})["steps"], {"count"}),
              ElementsAre("6"));
  EXPECT_EQ(report_json({path, "--to", "20ns"})["totals"]["zones"], 2);
  EXPECT_THAT(report_json({path, "--name", "none"})["zones"], IsEmpty());
  EXPECT_THAT(report_json({path})["zones"], SizeIs(1));
}

TEST_F(IndexCache, AFileThatIsRewrittenAtOnceWithItsOldSizeAndDateIsReadAnew) {
  const fs::file_time_type date = fs::last_write_time(json_with("a"));
  for (const char* name : {"b", "c", "d", "e", "f"}) {
    fs::last_write_time(json_with(name), date);
    index::Index index({{scratch / "t.json"}});
    EXPECT_EQ(questions::report_on(index, {}).zones.at(0).name, name);
  }
}

TEST_F(IndexCache, AChangeAnywhereInAFolderIsSeen) {
  fs::create_directories(scratch / "ctf/deep");
  write_file(scratch / "ctf/metadata", "");
  for (const char* named : {"ctf", "ctf/metadata"}) {
    write_file(scratch / "ctf/deep/stream", "1");
    const std::optional<std::string> before = index::version_of(scratch / named);
    EXPECT_THAT(index::version_of(scratch / named), AllOf(Ne(std::nullopt), Eq(before)));
    write_file(scratch / "ctf/deep/stream", "2");
    EXPECT_NE(index::version_of(scratch / named), before);
  }
}

TEST_F(IndexCache, ADamagedPartIsMadeAgainWithoutAWord) {
  long_sketch(3, 6000).save(scratch / "t.skein");
  convert(scratch / "t.skein", scratch / "t.json");
  const std::string expected = answers({scratch / "t.json"});
  ASSERT_THAT(cache.parts(), SizeIs(4));
  for (const double share : {0.0, 0.1, 0.5, 0.9, 1.0}) {
    for (const std::string& part : cache.parts())
      flip_byte(part, static_cast<uint64_t>(share * static_cast<double>(fs::file_size(part) - 1)));
    EXPECT_EQ(answers({scratch / "t.json"}), expected) << share;
  }
  for (const std::string& part : cache.parts()) fs::resize_file(part, fs::file_size(part) / 2);
  EXPECT_EQ(answers({scratch / "t.json"}), expected);
}

TEST_F(IndexCache, AConversionThatIsDroppedWhileInUseIsMadeAgain) {
  index::Index index({{json_with("one")}});
  index.open();
  fs::remove(cache.parts().at(0));
  EXPECT_EQ(questions::report_on(index, {}).zones.at(0).name, "one");
}

TEST_F(IndexCache, OnlyItsUserCanReadIt) {
  answers({json_with("one")}, {"sh", "-c", R"(umask 0; exec "$0" "$@")"});
  EXPECT_EQ(fs::status(cache.folder()).permissions(), fs::perms::owner_all);
  ASSERT_THAT(cache.parts(), Not(IsEmpty()));
  for (const std::string& part : cache.parts())
    EXPECT_EQ(fs::status(part).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(IndexCache, ASecretInAForeignFileDoesNotReachIt) {
  run({skein_path(), "sql", json_with("curl https://user:hunter2hunter2@example.com/"), "-q",
       "select 1"});
  ASSERT_THAT(cache.parts(), SizeIs(2));
  for (const std::string& part : cache.parts())
    EXPECT_THAT(read_file(part), AllOf(HasSubstr("example.com"), Not(HasSubstr("hunter2"))));
}

TEST_F(IndexCache, NoneIsMadeInAnotherUsersHome) {
  if (chown(cache.home().c_str(), 65534, 65534) != 0)
    GTEST_SKIP() << "only root can give a folder away";
  EXPECT_THAT(answers({json_with("one")}), HasSubstr("one"));
  EXPECT_TRUE(fs::is_empty(cache.home()));
}

TEST_F(IndexCache, EverythingWorksWithoutOne) {
  Words traces;
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    traces.push_back(scratch / (std::to_string(seed) + ".json"));
    long_sketch(seed, 10).save(scratch / "t.skein");
    convert(scratch / "t.skein", traces.back());
  }
  const std::string expected = answers(traces + Words{"--no-cache"});
  EXPECT_THAT(cache.parts(), IsEmpty());
  EXPECT_EQ(answers(traces, {"env", "SKEIN_CACHE_HOME=" + traces[0]}), expected);
  EXPECT_EQ(
      answers(traces, {"env", "-u", "SKEIN_CACHE_HOME", "-u", "XDG_CACHE_HOME", "-u", "HOME"}),
      expected);
  EXPECT_EQ(answers(traces), expected);
}

TEST_F(IndexCache, AFullDiskUnderItChangesNoAnswer) {
  const Words on_a_small_disk = {
      "unshare",
      "--user",
      "--map-root-user",
      "--mount",
      "sh",
      "-c",
      R"(mount -t tmpfs -o size=16k none "$SKEIN_CACHE_HOME" && exec "$0" "$@")"};
  REQUIRE_TOOL(run(on_a_small_disk + Words{"true"}).status == 0, "permission to mount");
  long_sketch(3, 6000).save(scratch / "t.skein");
  convert(scratch / "t.skein", scratch / "t.json");
  EXPECT_EQ(answers({scratch / "t.json"}, on_a_small_disk),
            answers({scratch / "t.json", "--no-cache"}));
}

TEST_F(IndexCache, AReportThatNeedsNoRoomWorksWhereNothingCanBeWritten) {
  const Outcome outcome = run({"sh", "-c", R"((ulimit -f 0; exec "$0" report "$1") | cat)",
                               skein_path(), json_with("one")});
  EXPECT_THAT(outcome.out, HasSubstr("1 zone"));
}

TEST_F(IndexCache, AViewerThatFoundItsLanesOutlastsItsFile) {
  long_sketch(6, 10).save(scratch / "t.skein");
  const index::Subject subject = {{scratch / "t.skein"}};
  const view::Snapshot first(subject);
  view::Snapshot second(subject);
  fs::remove(scratch / "t.skein");
  EXPECT_GE(second.index.derived().row_count(*tables::find_table("zones")), 10);
}

TEST_F(IndexCache, WhatIsOldOrTakesTooMuchRoomGoes) {
  fs::create_directories(cache.folder());
  const auto plant = [&](const std::string& name, uint64_t gib, int days) {
    const std::string path = cache.folder() + "/" + name;
    write_file(path, "");
    fs::resize_file(path, gib << 30);
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::days(days));
    return path;
  };
  const Words stay = {plant("recent.part", 3, 1), plant("small.part", 0, 13),
                      plant("notes", 0, 99)};
  const Words go = {plant("large.part", 2, 2), plant("old.part", 0, 15)};
  answers({json_with("one")});
  EXPECT_THAT(cache.parts(), AllOf(IsSupersetOf(stay), Each(Not(AnyOfArray(go)))));
}

TEST_F(IndexCache, AReportIntoAClosedPipeKeepsItsLimits) {
  const std::string old = cache.folder() + "/old.part";
  fs::create_directories(cache.folder());
  write_file(old, "");
  fs::last_write_time(old, fs::file_time_type::clock::now() - std::chrono::days(15));
  run({"sh", "-c", R"((sleep 0.1; exec "$0" report --json "$1") | true)", skein_path(),
       json_with("one")});
  EXPECT_FALSE(fs::exists(old));
}

TEST_F(IndexCache, AKilledRecordingIsReadAnewOnceItsBuffersAreBack) {
  Puppet puppet({"--live-folder", scratch.path()});
  kill(puppet.collector(), SIGSTOP);
  puppet.perform({"zones a 10"});
  kill(-puppet.collector(), SIGKILL);
  puppet.finish();
  const std::string folder = live_folder_of(puppet.path());
  fs::rename(folder, scratch / "away");
  EXPECT_THAT(ask_skein({puppet.path()}, "select count(*) from zones"), ElementsAre("0"));
  fs::rename(scratch / "away", folder);
  EXPECT_THAT(ask_skein({puppet.path()}, "select count(*) from zones"), ElementsAre("10"));
}

TEST_F(IndexCache, CommandsAtOnceAgree) {
  long_sketch(4, 20'000).save(scratch / "t.skein");
  const Words query = {skein_path(), "sql", scratch / "t.skein",
                       "--csv",      "-q",  "select count(*) as n from zones where thread = 11"};
  std::deque<Child> commands;
  for (int i = 0; i < 4; ++i) commands.emplace_back(query);
  for (Child& command : commands) EXPECT_EQ(command.wait().out, "n\n20000\n");
  EXPECT_THAT(cache.parts(), SizeIs(1));
}

TEST_F(IndexCache, EachCommandSeesALiveTraceAsItHasGrown) {
  Puppet puppet;
  for (const char* count : {"10", "20", "30"}) {
    puppet.perform({"zones a 10"});
    EXPECT_THAT(ask_skein({puppet.path()}, "select count(*) from zones"), ElementsAre(count));
    EXPECT_EQ(report_json({puppet.path()})["totals"]["zones"].dump(), count);
  }
  EXPECT_THAT(cache.parts(), IsEmpty());
  puppet.finish();
  EXPECT_THAT(ask_skein({puppet.path()}, "select state from trace"), ElementsAre("complete"));
}

}  // namespace
}  // namespace skein::test
