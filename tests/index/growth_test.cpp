// A live trace is taken up where the last command left off, and gives what a fresh reading gives.
#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "index/support.hpp"
#include "support/scripted.hpp"
#include "view/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

class LiveIndex : public Test {
 protected:
  // It adds more than one stretch needs, inside zones that outlast their blocks.
  void grow() {
    puppet.perform({"begin middle", "zones a 550000", "in b in b zones c 9000", "locks 20",
                    "thread in d zones e 3000", "annotate middle key value", "end middle"});
    EXPECT_EQ(puppet.control("resume").status, 0);  // the collector has then stored all of it
  }

  // `answers` is asked as the trace grows, and in the end must be what it is without the cache.
  void expect_growth(const std::function<std::string(bool uses_cache)>& answers,
                     const Words& last_steps = {}) {
    const auto inode_of = [](const std::string& path) {
      struct stat status {};
      return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
    };
    puppet.perform({"begin outer"});
    grow();
    answers(true);
    ASSERT_THAT(cache.parts(), SizeIs(1));
    const std::string first = cache.parts()[0];
    const ino_t inode = inode_of(first);
    grow();
    answers(true);
    EXPECT_THAT(cache.parts(), SizeIs(2));
    EXPECT_EQ(inode_of(first), inode);

    // A live trace lasts until now, so only one that was killed reads the same twice.
    puppet.perform(Words{"end outer", "begin last", "zones a 10"} + last_steps);
    kill(-puppet.collector(), SIGKILL);
    puppet.finish();
    const std::string fresh = answers(false);
    EXPECT_EQ(answers(true), fresh);
    flip_byte(first, File::open(first, O_RDONLY).size() - 100);
    EXPECT_EQ(answers(true), fresh);
    EXPECT_NE(inode_of(first), inode);
  }

  [[nodiscard]] std::string output_of(Words command, bool uses_cache) const {
    if (!uses_cache) command.emplace_back("--no-cache");
    const Outcome outcome = run(Words{skein_path()} + command + Words{puppet.path()});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  OwnCache cache;
  Puppet puppet;
};

TEST_F(LiveIndex, OfTables) {
  const std::string query =
      "select name, count(*), sum(self_ns), sum(depth), sum(id - parent_id), sum(rowid % 7 * "
      "dur_ns) from zones group by 1; select * from args; select zones.name from gpu_ops join "
      "zones on zones.id = launch_id";
  expect_growth(
      [&](bool uses_cache) {
        return output_of({"sql", "-q", query}, uses_cache);
      },
      {"kernel k middle"});
}

TEST_F(LiveIndex, OfAReport) {
  expect_growth([&](bool uses_cache) { return output_of({"report", "--json"}, uses_cache); });
}

TEST_F(LiveIndex, TheViewerHasTheWholeOfItAndItsReport) {
  for (int i = 0; i < 20; ++i) puppet.perform({"zones early 1", "frame"});
  grow();
  Viewer viewer(puppet.path());
  const auto count_of_a = [&] {
    return viewer.ask("longest", {{"role", "zones"}, {"name", "a"}})["statistics"]["count"];
  };
  EXPECT_EQ(count_of_a(), 550'000);
  // Its first zones are settled once they are a second old.
  const auto settled = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  EXPECT_TRUE(eventually([&] {
    return viewer.ask("status")["generation"] >= 2 && std::chrono::steady_clock::now() > settled;
  }));
  grow();
  EXPECT_TRUE(eventually([&] {
    viewer.ask("status");
    return count_of_a() == 1'100'000;
  }));
  EXPECT_THAT(viewer.ask("report").dump(), HasSubstr("Frames and steps"));
}

}  // namespace
}  // namespace skein::test
