// However the program or its collector ends, the trace holds what had been recorded.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Death {
  const char* step;
  int status;
  int signal;
  const char* words;
};

void PrintTo(const Death& death, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << death.step;
}

class Deaths : public testing::TestWithParam<Death> {};

TEST_P(Deaths, TheReportTellsHowItEndedAndWhatEachThreadWasIn) {
  const Scratch scratch;
  const std::string path = scratch / "t.skein";
  const Outcome outcome = run(
      recording(path, scripted({"name boss", "begin frame", "spin 1000", "begin draw",
                                std::string("thread name helper, in load ") + GetParam().step})));
  EXPECT_EQ(outcome.status, GetParam().status);
  EXPECT_EQ(outcome.signal, GetParam().signal);
  EXPECT_EQ(live_folder_of(path), "");

  const Trace trace = load_trace(path);
  EXPECT_EQ(zone_counts(trace), (Counts{{"draw", 1}, {"frame", 1}, {"load", 1}, {"spin", 1000}}));
  Counts findings = {{"unfinished_zones", 3}};
  if (outcome.signal == SIGSEGV || outcome.signal == SIGABRT) findings["crashed"] = 1;
  EXPECT_EQ(finding_counts(trace.findings), findings);
  const std::string report = run({skein_path(), "report", path}).out;
  EXPECT_THAT(report, HasSubstr(GetParam().words));
  EXPECT_THAT(report, ContainsRegex("boss +1,002 +frame > draw\n"));
  EXPECT_THAT(report, ContainsRegex("helper +1 +load\n"));
}

INSTANTIATE_TEST_SUITE_P(Survival, Deaths,
                         testing::Values(Death{"die 9", -1, SIGKILL, "killed by SIGKILL"},
                                         Death{"die 11", -1, SIGSEGV, "killed by SIGSEGV"},
                                         Death{"die 6", -1, SIGABRT, "killed by SIGABRT"},
                                         Death{"_exit 7", 7, 0, "exited with 7"}));

// Some of its records are in the file, and the rest in the buffers alone.
void kill_midway(Puppet& puppet) {
  puppet.perform(
      {"begin outer", "annotate outer key value", "spin 1000", "begin inner", "sleep 500"});
  kill(puppet.collector(), SIGSTOP);
  puppet.perform({"end inner", "spin 10000", "thread zones late 3", "begin last"});
  kill(-puppet.collector(), SIGKILL);
  puppet.finish();
}

void expect_all_of_midway(const Trace& trace) {
  EXPECT_EQ(zone_counts(trace),
            (Counts{{"inner", 1}, {"last", 1}, {"late", 3}, {"outer", 1}, {"spin", 11'000}}));
  EXPECT_EQ(trace.count_of("unfinished_zones"), 2);
  EXPECT_EQ(describe(trace.zones.at(0).arguments), "key=value");
  EXPECT_GE(trace.zones_named("inner").at(0).duration, 499'000'000);
}

TEST(Survival, KilledWithItsCollector) {
  Puppet puppet;
  kill_midway(puppet);
  const std::string before = read_file(puppet.path());
  const Trace trace = load_trace(puppet.path());
  expect_all_of_midway(trace);
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"recovered", 1}, {"unfinished_zones", 2}}));
  EXPECT_TRUE(read_file(puppet.path()) == before);
}

TEST(Survival, ExportJoinsTheFileAndItsBuffers) {
  Puppet puppet;
  kill_midway(puppet);
  const Scratch elsewhere;
  ASSERT_EQ(run({skein_path(), "export", puppet.path(), "-o", elsewhere / "whole.skein"}).status,
            0);
  const Trace trace = load_trace(elsewhere / "whole.skein");
  expect_all_of_midway(trace);
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"unfinished_zones", 2}}));
}

TEST(Survival, TheFileAndItsBuffersCanBeMovedTogether) {
  Puppet puppet;
  kill_midway(puppet);
  const std::string moved = puppet.scratch() / "moved.skein";
  const std::string folder = live_folder_of(puppet.path());
  std::filesystem::rename(puppet.path(), moved);
  expect_all_of_midway(load_trace(moved));
  run({"mv", folder, puppet.scratch() / "away"});
  EXPECT_EQ(load_trace(moved).count_of("cut_short"), 1);
  std::filesystem::rename(puppet.scratch() / "away", moved + ".live");
  expect_all_of_midway(load_trace(moved));
}

TEST(Survival, BuffersInAnotherFolderAreFound) {
  const Scratch local;
  Puppet puppet({"--live-folder", local.path()});
  kill_midway(puppet);
  EXPECT_THAT(live_folder_of(puppet.path()), testing::StartsWith(local.path()));
  expect_all_of_midway(load_trace(puppet.path()));
}

TEST(Survival, AForcedRecordingReplacesWhatAKilledOneLeft) {
  Puppet puppet;
  kill_midway(puppet);
  const std::string folder = live_folder_of(puppet.path());
  ASSERT_TRUE(std::filesystem::exists(folder));
  EXPECT_EQ(run(recording(puppet.path(), scripted({"spin 1"}), {"--force"})).status, 0);
  EXPECT_THAT(outline(load_trace(puppet.path())), ElementsAre("spin"));
  EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST(Survival, ATraceIsReadWhileItIsRecorded) {
  Puppet puppet;
  puppet.perform({"begin outer"});
  for (uint64_t round = 1; round <= 12; ++round) {
    puppet.perform({"spin 40000"});
    const questions::Report report = report_of(puppet.path());
    EXPECT_EQ(report.info.state, TraceState::recording);
    EXPECT_EQ(report.totals.zones, 1 + round * 40'000);
    EXPECT_THAT(report.threads.at(0).was_in, ElementsAre("outer"));
  }
  puppet.perform({"end outer"});
  puppet.finish();
  EXPECT_THAT(finding_counts(report_of(puppet.path()).findings), IsEmpty());
}

TEST(Survival, ReadingDoesNotMindABusyCollector) {
  const TallyFile tally;
  const Scratch scratch;
  const std::string path = scratch / "t.skein";
  const Child child(recording(path, scripted({"tally " + tally.path() + " 1 3000000", "listen"}),
                              {"--buffer-size", "4M"}));
  ASSERT_TRUE(eventually([&] { return tally.events() > 0; }));
  for (int round = 0; round < 6; ++round) {
    const uint64_t before = tally.events();
    const questions::Report report = report_of(path);
    EXPECT_GE(report.totals.zones + report.totals.marks, before);
    EXPECT_LE(report.totals.zones + report.totals.marks, tally.events() + 1);
    for (const Finding& finding : report.findings)
      EXPECT_TRUE(is_benign(finding.kind)) << finding.detail;
  }
}

}  // namespace
}  // namespace skein::test
