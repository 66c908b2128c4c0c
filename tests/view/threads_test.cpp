// Several tabs ask at once, while the trace grows.
#include <atomic>
#include <thread>

#include "support/scripted.hpp"
#include "view/support.hpp"

namespace skein::test {
namespace {

TEST(ViewerThreads, QuestionsGoOnWhileARecordingIsFollowed) {
  Puppet puppet;
  puppet.perform({"zones early 1000"});
  Viewer viewer(puppet.path());
  std::atomic<bool> is_done = false;
  const auto keep_asking = [&] {
    do {
      viewer.ask("status");
      EXPECT_EQ(viewer.ask("longest", {{"name", "early"}})["statistics"]["count"], 1000);
      EXPECT_EQ(viewer.ask("sql", {}, "select name from zones limit 1")["rows"][0]["cells"][0],
                "early");
      viewer.ask("flame", {{"weight", "zones"}});
    } while (!is_done);
  };
  const std::array tabs = {std::jthread(keep_asking), std::jthread(keep_asking)};

  puppet.perform({"zones late 5"});
  EXPECT_TRUE(eventually([&] { return !viewer.ask("longest", {{"name", "late"}}).is_null(); }));
  puppet.finish();
  EXPECT_TRUE(eventually([&] { return viewer.ask("trace")["recording"] == false; }));
  is_done = true;
}

TEST(ViewerThreads, TheCountOfANameGrowsWithARecording) {
  Puppet puppet;
  puppet.perform({"zones job 300", "begin job"});
  Viewer viewer(puppet.path());
  const auto has = [&](int rank_of_last, int count) {
    return eventually([&] {
      viewer.ask("status");
      const nlohmann::json last = viewer.ask("longest", {{"name", "job"}});
      const nlohmann::json all = viewer.ask_about("instances", last);
      return all["count"] == count && all["rank"] == rank_of_last &&
             all["longest"][0]["end"] == last["end"];
    });
  };
  puppet.perform({"sleep 200", "zones other 1"});
  EXPECT_TRUE(has(301, 301));
  puppet.perform({"zones job 50"});
  EXPECT_TRUE(has(301, 351));
  puppet.perform({"sleep 50", "end job", "thread zones job 9"});
  EXPECT_TRUE(has(301, 360));
}

}  // namespace
}  // namespace skein::test
