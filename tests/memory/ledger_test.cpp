#include <random>

#include "io/formats.hpp"
#include "memory/support.hpp"
#include "support/perfetto.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using namespace testing;

struct Calls : Sketch {
  Allocation& allocate(Nanos time, uint64_t address, uint64_t bytes, Key thread = 1) {
    return parcel().allocations.emplace_back(
        Allocation{thread, AllocationKind::allocate, pool, time, 0, address, bytes});
  }
  void free(Nanos time, uint64_t address, Key thread = 1) {
    parcel().allocations.push_back({thread, AllocationKind::free, pool, time, 0, address});
  }

  questions::Report report(const timeline::Selection& selection = {}) {
    save(scratch / "calls.skein");
    const std::unique_ptr<Feed> feed = io::open_trace(scratch / "calls.skein");
    questions::ReportBuilder builder;
    timeline::replay({&feed, 1}, selection, builder);
    return builder.report();
  }

  Scratch scratch;
  std::string_view pool = heap_pool;
};

Words zone_lines(const questions::Report& report) {
  Words lines;
  for (const auto& row : report.memory.zones) lines.push_back(row.name + ": " + text_of(row.use));
  return lines;
}

// 100 bytes from 5 to 45, 20 from 12 on, and 3 from 22 to 60.
void add_three_blocks(Calls& calls) {
  calls.allocate(5, 1, 100);
  calls.begin(10, "frame");
  calls.allocate(12, 2, 20);
  calls.next_parcel();
  calls.zone(14, 16, "earlier");
  calls.zone(20, 30, "draw");
  calls.allocate(22, 3, 3);
  calls.end(40);
  calls.free(45, 1, 2);
  calls.free(60, 3);
}

TEST(Ledger, BlocksBelongToTheInnermostZone) {
  Calls calls;
  add_three_blocks(calls);
  const questions::Report report = calls.report();
  EXPECT_THAT(zone_lines(report),
              UnorderedElementsAre(
                  "(no zone): blocks 1, allocated 100, peak 100, leaked 0 in 0, temporary 0",
                  "frame: blocks 1, allocated 20, peak 20, leaked 20 in 1, temporary 0",
                  "draw: blocks 1, allocated 3, peak 3, leaked 0 in 0, temporary 1"));
  EXPECT_EQ(report.memory.pools.at(0).peak_time, 22);
}

TEST(Ledger, ACutKeepsWhatWasLiveAndCountsWhatIsNew) {
  Calls calls;
  add_three_blocks(calls);
  const auto pool = [&](const timeline::Selection& cut) {
    return text_of(calls.report(cut).memory.pools.at(0).use);
  };
  EXPECT_EQ(pool({.from = 20, .to = 50}),
            "blocks 1, allocated 3, peak 123, leaked 3 in 1, temporary 0");
  EXPECT_EQ(pool({.from = 50}), "blocks 0, allocated 0, peak 23, leaked 0 in 0, temporary 0");
  EXPECT_EQ(pool({.within = "frame"}),
            "blocks 2, allocated 23, peak 23, leaked 20 in 1, temporary 1");
}

TEST(Ledger, ADevicesBlockThatIsReportedLateFindsItsZone) {
  Calls calls;
  calls.pool = "GPU 0";
  calls.begin(10, "load");
  const EventId call = calls.zone(11, 19, "cudaMalloc");
  calls.end(20);
  calls.next_parcel();
  calls.zone(30, 40, "other");
  calls.allocate(15, 1, 64).zone_id = call;
  EXPECT_THAT(zone_lines(calls.report()),
              ElementsAre(StartsWith("load > cudaMalloc: blocks 1, allocated 64")));
}

TEST(Ledger, AGapExcusesAnUnknownFree) {
  Calls calls;
  calls.free(10, 1);
  calls.allocate(11, 2, 8);
  calls.allocate(12, 2, 8);
  EXPECT_THAT(finding_counts(calls.report().findings),
              ElementsAre(Pair("missed_free", 1), Pair("unknown_free", 1)));
  calls.parcel().gaps.push_back({0, GapKind::paused, 2, 5});
  EXPECT_THAT(finding_counts(calls.report().findings),
              ElementsAre(Pair("memory_incomplete", 1), Pair("paused", 1)));
}

TEST(Ledger, AgreesWithAPlainCountWhateverOrderThreadsAreStoredIn) {
  for (uint32_t seed = 1; seed <= 5; ++seed) {
    std::mt19937 random(seed);
    Calls calls;
    std::map<uint64_t, uint64_t> live;
    uint64_t level = 0;
    uint64_t peak = 0;
    for (Nanos time = 1; time < 3000; ++time) {
      const uint64_t address = random() % 40;
      const Key thread = 1 + random() % 2;
      if (const auto block = live.extract(address)) {
        calls.free(time, address, thread);
        level -= block.mapped();
      } else {
        level += live[address] = calls.allocate(time, address, random() % 1000, thread).bytes;
      }
      peak = std::max(peak, level);
    }
    std::ranges::stable_sort(calls.parcel().allocations, {}, &Allocation::thread);
    const questions::Report report = calls.report();
    const questions::MemoryUse& use = report.memory.pools.at(0).use;
    EXPECT_EQ(std::tie(use.peak, use.leaked), std::tie(peak, level)) << seed;
    EXPECT_THAT(report.findings, IsEmpty());
  }
}

TEST(Ledger, TimelinesGetOneCounterOfLiveBytes) {
  REQUIRE_PERFETTO();
  Calls calls;
  add_three_blocks(calls);
  calls.save(calls.scratch / "a.skein");
  run({skein_path(), "export", calls.scratch / "a.skein", "-o", calls.scratch / "b.json"});
  run({skein_path(), "export", calls.scratch / "b.json", "-o", calls.scratch / "c.pftrace"});
  EXPECT_THAT(ask_perfetto(calls.scratch / "c.pftrace",
                           {"select name, cast(value as int) from counter c join counter_track t "
                            "on t.id = c.track_id order by ts"})
                  .answers[0],
              ElementsAre("live bytes: heap|100", "live bytes: heap|120", "live bytes: heap|123",
                          "live bytes: heap|23", "live bytes: heap|20"));
}

}  // namespace
}  // namespace skein::test
