// The first promise: a program that was written against a release builds and works with later ones.
#include <gmock/gmock.h>

#include <filesystem>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

TEST(Release1, AProgramInC) {
  const Scratch scratch;
  const Outcome outcome = run({program_path("release_1_engine"), scratch / "own.skein"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out,
            "2 in 1: tokenizer 1, call-1a, context, level 12, "
            "00-0af7651916cd43dd8448eb211c80319c, QUEUE_START, 16 bytes\n"
            "released tokenizer\nreleased bert\n");
  EXPECT_TRUE(std::filesystem::exists(scratch / "own.1.skein"));

  const Trace trace = load_trace(scratch / "own.skein");
  EXPECT_EQ(zone_counts(trace), (Counts{{"audio", 3},
                                        {"batch", 1},
                                        {"cull", 3},
                                        {"draw", 3},
                                        {"frame", 3},
                                        {"present", 3},
                                        {"shadows", 3}}));
  EXPECT_EQ(describe(trace.zones_named("frame").at(0).arguments),
            "number=1 meshes=12 scale=0.5 vsync=true level=café");
  const Parcel& events = trace.events;
  EXPECT_EQ(events.async_zones.size(), 6);
  EXPECT_EQ(events.marks.size(), 15);
  EXPECT_EQ(events.counters.size(), 6);
  EXPECT_EQ(events.links.size(), 3);
  EXPECT_EQ(events.allocations.size(), 10);
  EXPECT_EQ(events.requests.size(), 2);
}

TEST(Release1, AProgramInCxx) {
  const auto [outcome, trace] = record({program_path("release_1_server")});
  EXPECT_EQ(outcome.out, "1 2 in 1: resnet 1, call-2, context, level 4, 55\n") << outcome.err;
  EXPECT_EQ(
      zone_counts(trace),
      (Counts{
          {"batch", 1}, {"from Tracy", 1}, {"serve", 1}, {"wait: models", 1}, {"wait: queue", 1}}));
  EXPECT_EQ(describe(trace.zones_named("serve").at(0).arguments), "port=8000 name=demo tls=false");
  EXPECT_EQ(trace.events.requests.size(), 3);
  EXPECT_THAT(trace.events.allocations, testing::Not(testing::IsEmpty()));
}

TEST(Release1, AProgramThatWritesAndReadsTraces) {
  const Scratch scratch;
  const Outcome outcome = run({program_path("release_1_tool"), scratch / "written"});
  EXPECT_EQ(outcome.out,
            "schema 3\nagent allocation code copy kernel mark node pmc process queue region stream "
            "symbol thread track value ")
      << outcome.err;
}

TEST(Release2, AProgramThatGeneratesTokensAndOneThatReadsItsTables) {
  const Scratch scratch;
  const std::string trace = scratch / "trace.skein";
  ASSERT_EQ(run(recording(trace, {program_path("release_2_generator")})).status, 0);
  const auto rows = [&](const std::string& query) {
    return run({skein_path(), "sql", trace, "--csv", "-q", query}).out;
  };
  EXPECT_EQ(rows("select prompt_tokens p, cached_tokens c, output_tokens o, cpu_ns > 0 charged, "
                 "preempted_ns > 0 preempted from requests"),
            "p,c,o,charged,preempted\n12,4,2,1,1\n");
  EXPECT_EQ(rows("select weight from batch_members order by 1"), "weight\n1\n8\n");
  EXPECT_EQ(zone_counts(load_trace(trace)),
            (Counts{{"batch", 2}, {"running: scheduler", 1}, {"schedule", 1}, {"wait: queue", 1}}));
  EXPECT_EQ(run({program_path("release_2_tables"), trace}).out, "zones: name=u dur_ns=l, 5 rows\n");
}

}  // namespace
}  // namespace skein::test
