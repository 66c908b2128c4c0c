// Blocks are decoded on several threads, and an index is written on others.
#include "answers/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

using namespace testing;

TEST(ReadingThreads, ALargeTraceGivesEachZoneOnceAndAScanCanBeLeft) {
  const Scratch scratch;
  const Words trace = {scratch / "t.skein"};
  run(recording(trace[0], scripted({"begin all", "zones a 1500000", "end all"})));
  const nlohmann::json report = report_json(trace);
  // Under a sanitizer on a busy machine, the collector can stall for longer than a thread waits.
  const uint64_t kept =
      1'500'000 - (is_sanitized() ? report["totals"]["dropped"].get<uint64_t>() : 0);
  ASSERT_GT(kept, 500'000);
  EXPECT_THAT(fields_of(report["zones"], {"name", "count"}),
              ElementsAre("all|1", "a|" + std::to_string(kept)));
  EXPECT_EQ(
      report["zones"][0]["self_ns"].get<Nanos>() + report["zones"][1]["total_ns"].get<Nanos>(),
      report["zones"][0]["total_ns"]);
  EXPECT_THAT(
      ask_skein(trace,
                "select name, (select name from zones where depth = 1 limit 1) from zones limit 2"),
      ElementsAre("a|a", "a|a"));
}

}  // namespace
}  // namespace skein::test
