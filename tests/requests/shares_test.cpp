// How GPU time is charged to requests.
#include <random>

#include "requests/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Shares, FollowTheWeights) {
  Scene scene;
  const auto request = [&] { return scene.request("m", 0, ms, 9 * ms); };
  scene.serve("m", {{request(), 1}, {request(), 1}, {request(), 2}}, ms, 9 * ms);
  EXPECT_THAT(gpu_times(scene.load()),
              ElementsAre(Pair(1, 2 * ms), Pair(2, 2 * ms), Pair(3, 4 * ms)));
}

TEST(Shares, TheLargestRemaindersGetTheOddNanoseconds) {
  Scene scene;
  const auto request = [&] { return scene.request("m", 0, 0, 10); };
  // 1.43, 2.86 and 5.71
  scene.serve("m", {{request(), 1}, {request(), 2}, {request(), 4}}, 0, 10);
  EXPECT_THAT(gpu_times(scene.load()), ElementsAre(Pair(1, 1), Pair(2, 3), Pair(3, 6)));
}

TEST(Shares, OperationsThatOverlapSplitThatTime) {
  Scene scene;
  scene.serve("a", {{scene.request("a", 0, 0, 100), 1}}, 0, 100, 1);
  scene.serve("b", {{scene.request("b", 0, 60, 200), 1}, {0, 1}}, 60, 200, 2);
  EXPECT_THAT(gpu_times(scene.load()), ElementsAre(Pair(1, 80), Pair(2, 60)));
}

TEST(Shares, TheInnermostScopeOnTheLaunchingThreadCounts) {
  Scene scene;
  const EventId outer = scene.request_batch("m", 0, {{scene.request("m", 0, 0, 900), 1}});
  const EventId inner = scene.request("m", 0, 0, 900);
  scene.parcel().batch_scopes.push_back({scene.begin(0, "batch"), outer});
  scene.kernel(100, 101, "before", scene.zone(1, 2, "launch"));
  scene.serve("m", {{inner, 1}}, 200, 220);
  scene.kernel(300, 700, "of another thread", scene.zone(210, 211, "launch", 2));
  scene.kernel(800, 804, "after", scene.zone(230, 231, "launch"));
  scene.end(240);
  scene.kernel(820, 900, "outside", scene.zone(240, 241, "launch"));
  EXPECT_THAT(gpu_times(scene.load()), ElementsAre(Pair(1, 5), Pair(2, 20)));
}

TEST(Shares, ChildrenRollUpAndCountOnce) {
  Scene scene;
  const EventId top = scene.request("top", 0, 0, 100);
  const EventId middle = scene.request("middle", 1, 1, 100, top);
  const EventId low = scene.request("low", 2, 2, 100, middle);
  scene.serve("step", {{low, 1}, {top, 1}}, 10, 30);
  scene.serve("step", {{low, 1}}, 40, 47);
  const Scratch scratch;
  scene.save(scratch / "t.skein");
  EXPECT_THAT(gpu_times(scene.load()), ElementsAre(Pair(1, 27), Pair(2, 17), Pair(3, 17)));
  EXPECT_THAT(unwrapped(report_text({scratch / "t.skein", "--section", "requests"})),
              testing::HasSubstr("low v1 17 ns 63.0% top v1 10 ns 37.0% unattributed 0 ns 0.0% "
                                 "busy 27 ns 100.0%"));
}

// A random scene, with shares that are worked out nanosecond by nanosecond.
class Drawn {
 public:
  static constexpr Nanos length = 2000;

  explicit Drawn(uint32_t seed) : random_(seed) {
    std::vector<EventId> requests = {0};  // one that was not sampled
    for (Nanos i = 0; i < 12; ++i) {
      requests.push_back(scene.request("m", i, i, length, requests[below(requests.size())]));
      if (below(4) == 0) scene.cancel(requests.back());
    }
    for (Nanos start = 20; start < length - 300; start += 2 + below(120)) {
      Work& work = works_.emplace_back(Work{start, start + 1 + below(250)});
      if (below(5) == 0) {
        scene.kernel(work.start, work.end, "stray", 0, 1 + below(2));
        continue;
      }
      for (Nanos count = below(5); count > 0; --count)
        work.members.emplace_back(requests[below(requests.size())], 1 + below(9));
      scene.serve("m", work.members, work.start, work.end, 1 + below(2));
      if (below(6) == 0) scene.next_parcel();
    }
    for (Nanos now = 0; now < length; ++now) charge(now);
  }

  Scene scene;
  Nanos busy = 0;
  std::map<uint64_t, double> shares;  // by number

 private:
  struct Work {
    Nanos start;
    Nanos end;
    Scene::Members members;
  };

  Nanos below(uint64_t limit) { return static_cast<Nanos>(random_() % limit); }

  void charge(Nanos now) {
    const auto runs = [&](const Work& work) { return work.start <= now && now < work.end; };
    const auto running = static_cast<double>(std::ranges::count_if(works_, runs));
    busy += running > 0 ? 1 : 0;
    for (const Work& work : works_) {
      if (!runs(work)) continue;
      double weights = 0;
      for (const auto& [id, weight] : work.members) weights += static_cast<double>(weight);
      for (const auto& [id, weight] : work.members) {
        if (id != 0) shares[scene.numbers[id]] += static_cast<double>(weight) / weights / running;
      }
    }
  }

  std::mt19937 random_;
  std::vector<Work> works_;
};

TEST(Shares, AddUpToTheBusyTimeInAnyScene) {
  const Scratch scratch;
  for (uint32_t seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE(seed);
    Drawn drawn(seed);
    drawn.scene.save(scratch / "t.skein");
    const questions::Report report = report_of(scratch / "t.skein");
    const Trace trace = load_trace(scratch / "t.skein");
    Nanos own = 0;
    Nanos of_roots = 0;
    for (const Request& request : trace.events.requests) {
      own += request.own_gpu;
      of_roots += request.parent_id == 0 ? request.gpu : 0;
      // Each stretch and each batch may round by a nanosecond.
      EXPECT_NEAR(static_cast<double>(request.own_gpu), drawn.shares[request.number],
                  4.0 * static_cast<double>(request.batches));
    }
    EXPECT_EQ(report.busy_time(), drawn.busy);
    EXPECT_EQ(own + report.requests.gpu.unattributed(), drawn.busy);
    EXPECT_EQ(of_roots, own);
  }
}

TEST(Shares, StillAddUpInACutAndInAMerge) {
  const Scratch scratch;
  Drawn(1).scene.save(scratch / "a.skein");
  Drawn(2).scene.save(scratch / "b.skein");
  for (const Words& more : {Words{"--from", "500ns", "--to", "1100ns"}, Words{"--within", "batch"},
                            Words{scratch / "b.skein"}}) {
    const nlohmann::json shares = report_json(Words{scratch / "a.skein"} + more)["gpu_shares"];
    const Nanos charged = shares["models"].at(0)["gpu_ns"];
    EXPECT_GT(charged, 0);
    EXPECT_EQ(charged + shares["unattributed_ns"].get<Nanos>(), shares["busy_ns"]);
  }
}

TEST(Shares, SurviveAnExportToSkein) {
  const Scratch scratch;
  Drawn(3).scene.save(scratch / "a.skein");
  convert(scratch / "a.skein", scratch / "b.skein");
  const Trace before = load_trace(scratch / "a.skein");
  const Trace after = load_trace(scratch / "b.skein");
  EXPECT_EQ(request_lines(after, true), request_lines(before, true));
  EXPECT_EQ(gpu_times(after), gpu_times(before));
}

}  // namespace
}  // namespace skein::test
