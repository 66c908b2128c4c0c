// The recorder leaves its host as it found it.
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

TEST(Guest, OnItsOwnAProgramRecordsNothingAndStartsNoThread) {
  const Scratch scratch;
  const Outcome outcome = run({"env", "-C", scratch.path(), program_path("every_macro")});
  EXPECT_EQ(outcome.out, "0 evaluated, 1 threads\n");
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(Guest, StartsNoThreadWhenRecorded) {
  EXPECT_EQ(record({program_path("every_macro")}).outcome.out, "2 evaluated, 1 threads\n");
}

TEST(Guest, KeepsErrnoEvenWhileWaiting) {
  const Scratch scratch;
  EXPECT_EQ(
      run(recording(scratch / "t.skein", scripted({"errno 300000"}), {"--buffer-size", "4M"})).out,
      "0 changed errno\n");
}

TEST(Guest, ExportsOnlyItsOwnNamesAndNeedsOnlyLibc) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer brings its own runtime";
  const std::string library = in_build("lib/libskein.so");
  const std::string symbols =
      run({"nm", "-D", "--defined-only", "--format=just-symbols", library}).out;
  EXPECT_THAT(symbols, testing::MatchesRegex("(skein_[a-z_]+\n)+"));

  std::istringstream dynamic(run({"readelf", "--dynamic", library}).out);
  std::vector<std::string> needed;
  for (std::string line; std::getline(dynamic, line);) {
    if (line.find("(NEEDED)") != std::string::npos) needed.push_back(line);
  }
  EXPECT_THAT(needed, testing::AllOf(testing::SizeIs(testing::Ge(1)),
                                     testing::Each(testing::ContainsRegex("libc\\.so|ld-linux"))));
}

TEST(Guest, ZonesInSignalHandlersAreRecordedOrCounted) {
  const Scratch scratch;
  const Outcome outcome = run(recording(scratch / "t.skein", scripted({"signals 2000"})));
  const questions::Report report = report_of(scratch / "t.skein");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(report.threads.at(0).recorded + report.threads.at(0).dropped, std::stoul(outcome.out));
  Counts findings = finding_counts(report.findings);
  EXPECT_EQ(findings["dropped_in_signal_handler"], report.totals.dropped);
  EXPECT_EQ(findings.size(), 1);
}

TEST(Guest, RecordingGoesOnAfterAHandlerJumpsOutOfARecord) {
  const Scratch scratch;
  EXPECT_EQ(run(recording(scratch / "t.skein", scripted({"jumps 200", "spin 1000"}))).status, 0);
  const questions::Report report = report_of(scratch / "t.skein");
  EXPECT_THAT(report.zones,
              testing::Contains(testing::AllOf(testing::Field(&questions::TimeRow::name, "spin"),
                                               testing::Field(&questions::TimeRow::count, 1000))));
  EXPECT_FALSE(finding_counts(report.findings).contains("buffers_overwritten"));
}

}  // namespace
}  // namespace skein::test
