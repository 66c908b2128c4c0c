// Whatever goes wrong around it, the program runs on and the loss is counted.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "base/text.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// Far more than 4 MiB of buffers hold.
Words flood(const TallyFile& tally) {
  return {"tally " + tally.path() + " 3 300000"};
}

void expect_counted_loss(const std::string& path, const TallyFile& tally) {
  const questions::Report report = report_of(path);
  EXPECT_GT(report.totals.zones, 0);
  EXPECT_GT(report.totals.dropped, 0);
  EXPECT_THAT(tally.disagreements(report), IsEmpty());

  const Outcome strict = run({skein_path(), "report", path, "--strict", "--section", "zones"});
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.out, testing::AllOf(HasSubstr("\nGaps\n"), HasSubstr("may be too low")));
  EXPECT_EQ(run({skein_path(), "report", path}).status, 0);
}

TEST(Faults, AStoppedCollectorIsNotWaitedForAndCatchesUp) {
  const TallyFile tally;
  Puppet puppet({"--buffer-size", "4M"});
  puppet.perform({"begin outer"});
  kill(puppet.collector(), SIGSTOP);
  puppet.perform(flood(tally) + Words{"end outer"});
  EXPECT_THAT(puppet.control("pause").err, HasSubstr("does not answer"));
  kill(puppet.collector(), SIGCONT);
  ASSERT_TRUE(eventually([&] { return puppet.control("resume").status == 0; }));
  puppet.perform({"zones after 10"});
  EXPECT_EQ(puppet.finish().status, 0);

  expect_counted_loss(puppet.path(), tally);
  const Trace trace = load_trace(puppet.path());
  EXPECT_EQ(zone_counts(trace)["after"], 10);
  EXPECT_EQ(trace.count_of("unfinished_zones"), 0);
}

TEST(Faults, ADeadCollectorLeavesTheProgramRunning) {
  const TallyFile tally;
  Puppet puppet({"--buffer-size", "4M"});
  kill(puppet.collector(), SIGKILL);
  puppet.perform(flood(tally));
  puppet.finish();
  expect_counted_loss(puppet.path(), tally);
}

TEST(Faults, AProgramWithLittleAddressSpaceIsRecorded) {
  if (is_sanitized()) GTEST_SKIP() << "sanitizers reserve terabytes";
  const Trace trace =
      record({"sh", "-c", "ulimit -v 200000; " + shell_command(scripted({"spin 7"}))}).trace;
  EXPECT_EQ(zone_counts(trace), (Counts{{"spin", 7}}));
}

TEST(Faults, GapsReachEveryExport) {
  Puppet puppet({"--buffer-size", "4M", "--drop"});
  kill(puppet.collector(), SIGSTOP);
  puppet.perform({"kernel first -", "repeat 100 long-name 60000", "repeat 3 kernel lost -"});
  kill(puppet.collector(), SIGCONT);
  ASSERT_TRUE(eventually([&] { return puppet.control("resume").status == 0; }));
  puppet.perform({"kernel last -"});
  puppet.finish();

  const std::string copy = puppet.scratch() / "copy.skein";
  EXPECT_EQ(run({skein_path(), "export", puppet.path(), "-o", copy, "--strict"}).status, 1);
  for (const std::string& path : {puppet.path(), copy}) {
    const questions::Report report = report_of(path);
    Counts findings = finding_counts(report.findings);
    EXPECT_EQ(findings["dropped_events"] + report.totals.zones, 100);
    EXPECT_EQ(findings["dropped_gpu_ops"], 3);
    EXPECT_GE(report.devices.at(0).unknown, 3'000'000);
  }
  EXPECT_THAT(run({skein_path(), "export", puppet.path(), "-o", "-", "--format", "chrome"}).out,
              HasSubstr("\"skein.gap"));
}

const Words in_own_mounts = {"unshare", "--user", "--map-root-user", "--mount", "sh", "-c"};

TEST(Faults, AFullDisk) {
  REQUIRE_TOOL(run(in_own_mounts + Words{"mount -t tmpfs none /tmp"}).status == 0,
               "permission to mount");
  const TallyFile tally;
  const Scratch disk;
  const Scratch scratch;
  // Too small for the buffers too, which go elsewhere.
  const Outcome outcome =
      run(in_own_mounts +
          Words{R"(mount -t tmpfs -o size=300k none "$0" && )" +
                    shell_command(recording(disk / "t.skein",
                                            scripted(flood(tally) + Words{"say done", "exit 3"}))) +
                    R"(; echo "status $?"; cp "$0/t.skein" "$1")",
                disk.path(), scratch.path()});
  EXPECT_EQ(outcome.out, "done\nstatus 3\n");
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
  expect_counted_loss(scratch / "t.skein", tally);
  EXPECT_EQ(report_of(scratch / "t.skein").info.state, TraceState::closed);
}

// FUSE stands in for the network file systems, which take a server and a kernel module.
TEST(Faults, OnANetworkFileSystemTheBuffersGoToALocalOne) {
  const Scratch server;
  const Scratch mounted;
  const Words in_container = {"unshare", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-c"};
  const std::string mount = R"(bindfs "$1" "$2")";
  REQUIRE_TOOL(run(in_container + Words{mount, "sh", server.path(), mounted.path()}).status == 0,
               "bindfs, and root");

  const std::string list = R"(ls "$0"; echo "${SKEIN_SESSION#*:}"; exec "$1" "spin 5")";
  const Outcome outcome =
      run(in_container +
          Words{mount + " && " +
                    shell_command(recording(mounted / "t.skein", {"sh", "-c", list, mounted.path(),
                                                                  program_path("scripted")})),
                "sh", server.path(), mounted.path()});
  ASSERT_THAT(outcome.out,
              testing::MatchesRegex("t.skein\n/var/tmp/skein-[0-9a-f]+.live/buffers\n"));
  EXPECT_FALSE(std::filesystem::exists(outcome.out.substr(8, outcome.out.rfind('/') - 8)));
  EXPECT_EQ(zone_counts(load_trace(server / "t.skein")), (Counts{{"spin", 5}}));
}

}  // namespace
}  // namespace skein::test
