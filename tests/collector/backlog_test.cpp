// A collector that has fallen behind catches up on several cores, and loses nothing by it.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "collector/proc.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

size_t threads_of(pid_t pid) {
  const std::filesystem::directory_iterator tasks("/proc/" + std::to_string(pid) + "/task");
  return std::distance(begin(tasks), end(tasks));
}

TEST(Backlog, IsSharedOutAndStoredWhole) {
  const TallyFile tally;
  Puppet puppet({"--buffer-size", "64M", "--no-sample"});
  const size_t threads_before = threads_of(puppet.collector());
  kill(puppet.collector(), SIGSTOP);
  puppet.perform({"tally " + tally.path() + " 5 100000", "crowd 3 in outer spin 50000"});
  kill(puppet.collector(), SIGCONT);
  ASSERT_TRUE(eventually([&] { return puppet.control("resume").status == 0; }));
  EXPECT_EQ(threads_of(puppet.collector()) > threads_before, collector::usable_processors() > 1);
  EXPECT_EQ(puppet.finish().status, 0);

  const Trace trace = load_trace(puppet.path());
  EXPECT_THAT(finding_counts(report_of(puppet.path()).findings), testing::IsEmpty());
  const Counts zones = zone_counts(trace);
  EXPECT_EQ((std::array{zones.at("nested"), zones.at("outer"), zones.at("spin")}),
            (std::array<uint64_t, 3>{500'000, 3, 150'000}));
  EXPECT_EQ(report_of(puppet.path()).totals.marks, 5 * 100'000 / 16);
}

}  // namespace
}  // namespace skein::test
