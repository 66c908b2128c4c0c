// Growth and its look-alikes: in a real program, and in traces whose times are drawn.
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "memory/support.hpp"
#include "questions/memory/trend.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using namespace testing;

TEST(Growth, ALineThatKeepsMemoryIsNamedThoughAllIsFreed) {
  if (is_sanitized()) GTEST_SKIP() << "the program has the sanitizer's allocator";
  const Profile profile({program_path("growing_program"), "keep"}, {"--heap"});
  EXPECT_EQ(profile.use_of("remember").leaked, 0);
  const auto report =
      nlohmann::json::parse(run({skein_path(), "report", "--json", profile.path}).out);
  ASSERT_EQ(report["memory_growth"].size(), 1);
  const nlohmann::json& row = report["memory_growth"][0];
  EXPECT_EQ(row["function"], "remember");
  EXPECT_EQ(row["line"], std::stoi(profile.outcome.out));
  EXPECT_EQ(row["rate_bytes"], 2 << 20);
  EXPECT_EQ(row["level_bytes"], 80 << 20);
  EXPECT_EQ(row["per"], "step");
  EXPECT_THAT(report["diagnosis"].dump(),
              HasSubstr("2.00 MiB more at each frame, from remember (growing_program.cpp:" +
                        profile.outcome.out));
}

TEST(Growth, AProgramThatWarmsUpDoesNotGrow) {
  if (is_sanitized()) GTEST_SKIP() << "the program has the sanitizer's allocator";
  const Profile profile({program_path("growing_program")}, {"--heap"});
  EXPECT_THAT(profile.report.growth.rows, IsEmpty());
  EXPECT_THAT(run({skein_path(), "report", profile.path}).out,
              AllOf(HasSubstr("No line's memory grows"), Not(HasSubstr("keeps growing"))));
}

// Ten seconds in a thousand ticks. Each zone's blocks come and go so that it holds what its
// function says, in blocks of 64 KiB.
class Curves {
 public:
  static constexpr int ticks = 1000;
  static constexpr Nanos tick = 10'000'000;
  static constexpr uint64_t block = 64 << 10;
  using Curve = std::function<double(int tick)>;

  explicit Curves(const std::vector<std::pair<std::string, Curve>>& curves, int frame_ticks = 0,
                  int frames_until = ticks) {
    std::vector<uint64_t> held(curves.size());
    for (int now = 0; now < ticks; ++now) {
      Nanos time = now * tick;
      const EventId step = now % 2 == 0 ? sketch.begin(time, "pair") : 0;
      for (size_t i = 0; i < curves.size(); ++i, time += 10) {
        sketch.zone(time + 1, time + 9, curves[i].first);
        const auto wanted = static_cast<uint64_t>(curves[i].second(now));
        while (held[i] < wanted) call(AllocationKind::allocate, time + 2, i << 32 | ++held[i]);
        while (held[i] > wanted) call(AllocationKind::free, time + 2, i << 32 | held[i]--);
      }
      if (step == 0) sketch.end(time);
      if (frame_ticks > 0 && now % frame_ticks == 0 && now < frames_until) {
        sketch.mark(time, "frame");
        sketch.parcel().marks.back().kind = MarkKind::frame;
      }
    }
  }

  // Such as "leak: 100 each second", in blocks.
  Words growth(const Words& options = {}) {
    sketch.save(scratch_ / "curves.skein");
    report = nlohmann::json::parse(
        run(Words{skein_path(), "report", "--json", scratch_ / "curves.skein"} + options).out);
    Words rows;
    for (const nlohmann::json& row : report["memory_growth"]) {
      // To the nearest ten blocks for seconds, since checkpoints fall between ticks.
      const double unit = row["per"] == "second" ? 10 : 1;
      rows.push_back(row["zone"].get<std::string>() + ": " +
                     std::to_string(std::lround(
                         std::round(row["rate_bytes"].get<double>() / block / unit) * unit)) +
                     " each " + row["per"].get<std::string>());
    }
    return rows;
  }

  [[nodiscard]] bool is_diagnosed() const {
    return report["diagnosis"].dump().find("memory_growth") != std::string::npos;
  }

  Sketch sketch;
  nlohmann::json report;

 private:
  void call(AllocationKind kind, Nanos time, uint64_t address) {
    sketch.parcel().allocations.push_back(
        {1, kind, heap_pool, time, 0, address, kind == AllocationKind::free ? 0 : block});
  }

  Scratch scratch_;
};

double steadily(int tick) {
  return tick;
}

TEST(Growth, IsMeasuredInStepsWhereThereAreSomeAndElseInSeconds) {
  EXPECT_THAT(Curves({{"leak", steadily}}).growth(), ElementsAre("leak: 100 each second"));
  EXPECT_THAT(Curves({{"leak", steadily}}, 100).growth(), ElementsAre("leak: 100 each step"));
  // More steps than are kept.
  EXPECT_THAT(Curves({{"leak", steadily}}, 1).growth(), ElementsAre("leak: 1 each step"));
  EXPECT_THAT(Curves({{"leak", steadily}}, 1).growth({"--step", "pair"}),
              ElementsAre("leak: 2 each step"));
  // Too few, and over too early.
  EXPECT_THAT(Curves({{"leak", steadily}}, 200).growth(), ElementsAre("leak: 100 each second"));
  EXPECT_THAT(Curves({{"leak", steadily}}, 1, 100).growth(), ElementsAre("leak: 100 each second"));
}

TEST(Growth, IsFoundAmongLargerChurnAndBeforeASlowTeardown) {
  std::mt19937 random(1);
  Curves curves({
      {"leak", [](int tick) { return tick < 850 ? tick : std::max(0, 850 - 10 * (tick - 850)); }},
      {"model", [](int tick) { return tick < 900 ? std::min(10 * tick, 3000) : 0; }},
      {"churn", [&](int tick) { return tick < 850 ? static_cast<double>(random() % 100) : 0; }},
  });
  EXPECT_THAT(curves.growth(), ElementsAre("leak: 100 each second"));
  EXPECT_TRUE(curves.is_diagnosed());
}

TEST(Growth, LookAlikesAreNotGrowth) {
  const std::map<std::string, Curves::Curve> look_alikes = {
      {"early plateau", [](int tick) { return std::min(tick, 200); }},
      {"late plateau", [](int tick) { return std::min(tick, 800); }},
      {"plateau and teardown", [](int tick) { return tick < 950 ? std::min(tick, 750) : 0; }},
      {"filling cache", [](int tick) { return 1000 * (1 - std::exp(-tick / 250.0)); }},
      {"one late jump", [](int tick) { return tick < 900 ? 10 : 500; }},
      {"emptied", [](int tick) { return tick % 500; }},
      {"a phase", [](int tick) { return tick < 600 ? tick : 0; }},
  };
  for (const auto& [name, curve] : look_alikes) {
    for (const int frame_ticks : {0, 10}) {
      Curves curves({{name, curve}}, frame_ticks);
      EXPECT_THAT(curves.growth(), IsEmpty()) << frame_ticks;
      EXPECT_FALSE(curves.is_diagnosed());
    }
  }
  const Curves::Curve draining = [](int tick) { return Curves::ticks - tick; };
  EXPECT_THAT(Curves({{"queue", draining}, {"results", steadily}}).growth(), IsEmpty());
}

TEST(Growth, ALevelThatWandersIsHardlyEverTakenForGrowth) {
  std::mt19937 random(1);
  int steady = 0;
  for (int run = 0; run < 2000; ++run) {
    // A cache of entries of any size, of which each checkpoint sees a quarter replaced.
    std::array<double, 16> entries{};
    std::vector<double> levels(run % 2 == 0 ? 40 : 256);
    for (double& entry : entries) entry = static_cast<double>(random() % 1000);
    for (double& level : levels) {
      for (int i = 0; i < 4; ++i) entries.at(random() % 16) = static_cast<double>(random() % 1000);
      level = std::accumulate(entries.begin(), entries.end(), 0.0);
    }
    steady += questions::Trend(levels).is_steady() ? 1 : 0;
  }
  EXPECT_LE(steady, 2);
}

TEST(Growth, APoolMayGrowThoughNoLineDoes) {
  Curves curves({{"first", [](int tick) { return std::min(tick, 750); }},
                 {"second", [](int tick) { return std::max(tick - 750, 0); }}});
  EXPECT_THAT(curves.growth(), ElementsAre(": 100 each second"));
}

TEST(Growth, AFewSampledBlocksAreNoEvidence) {
  for (const auto& [every, rows] : {std::pair(100, 0), std::pair(10, 1)}) {
    Curves curves({{"sampled", [step = every](int tick) { return tick / step; }}});
    for (Allocation& call : curves.sketch.parcel().allocations) call.weight = 100 * call.bytes;
    EXPECT_THAT(curves.growth(), SizeIs(rows));
  }
}

TEST(Growth, WhereFreesMayBeMissingItIsNotCertain) {
  Curves curves({{"leak", steadily}});
  curves.sketch.parcel().gaps.push_back({1, GapKind::dropped, 700 * Curves::tick, 1000, 5});
  ASSERT_THAT(curves.growth(), SizeIs(1));
  EXPECT_EQ(curves.report["memory_growth"][0]["certain"], false);
  EXPECT_FALSE(curves.is_diagnosed());
}

}  // namespace
}  // namespace skein::test
