// Each macro, from a real program to the timeline.
#include <gmock/gmock.h>

#include <chrono>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;

const std::string dots(40, '.');

std::vector<std::string> mark_lines(const Trace& trace) {
  std::vector<std::string> lines;
  for (const Mark& mark : trace.events.marks) {
    lines.push_back(std::string(name_of(mark.kind)) + ": " + std::string(mark.site.name) + " " +
                    describe(mark.args));
  }
  return lines;
}

std::vector<std::pair<std::string_view, Value>> counter_values(const Trace& trace) {
  std::vector<std::pair<std::string_view, Value>> values;
  for (const CounterSample& sample : trace.events.counters)
    values.emplace_back(sample.name, sample.value);
  return values;
}

TEST(Api, ZonesNestWithTheirSitesAndArguments) {
  const Trace trace = record({program_path("every_macro")}).trace;
  ASSERT_THAT(outline(trace),
              ElementsAre("outer", "  typed", "    name" + dots, "  throws", "work"));
  EXPECT_THAT(trace.finding_lines(), IsEmpty());

  const ZoneRow& outer = trace.zones[0];
  EXPECT_EQ(outer.where.category, "top");
  EXPECT_EQ(outer.where.function, "main");
  EXPECT_THAT(std::string(outer.where.file), EndsWith("every_macro.cpp"));
  EXPECT_GT(trace.zones[1].where.line, outer.where.line);
  EXPECT_EQ(describe(outer.arguments), "step=2 late=true");
  EXPECT_EQ(describe(trace.zones[1].arguments),
            "int=-9223372036854775808 uint=18446744073709551615 double=0.25 bool=false enum=1 "
            "literal=text string=kept" +
                dots);
  EXPECT_EQ(describe(trace.zones[2].arguments), "n=2");

  EXPECT_EQ(trace.zones[1].parent, outer.id);
  EXPECT_EQ(outer.self, outer.duration - trace.zones[1].duration - trace.zones[3].duration);
  EXPECT_EQ(trace.catalog.threads.at(outer.thread).name, "main thread");
  EXPECT_EQ(trace.catalog.threads.at(trace.zones[4].thread).name, "worker");
}

TEST(Api, MarksMessagesFramesAndCounters) {
  const Trace trace = record({program_path("every_macro")}).trace;
  EXPECT_THAT(mark_lines(trace),
              ElementsAre("message: through the zone level=error", "mark: sent to=worker",
                          "mark: mark 2 ", "frame: frame ", "frame: physics "));
  EXPECT_THAT(counter_values(trace), ElementsAre(testing::Pair("signed", Value(int64_t{-5})),
                                                 testing::Pair("huge", Value(UINT64_MAX)),
                                                 testing::Pair("real", Value(2.5))));
}

TEST(Api, AsyncZonesAndLinksCrossThreads) {
  const Trace trace = record({program_path("every_macro")}).trace;
  const ZoneRow work = trace.zones_named("work").at(0);
  ASSERT_EQ(trace.events.async_zones.size(), 1);
  const AsyncZone& job = trace.events.async_zones[0];
  EXPECT_EQ(job.site.name, "job 1");
  EXPECT_EQ(describe(job.args), "size=8");
  EXPECT_FALSE(job.unfinished);
  EXPECT_LE(job.start, work.start);
  EXPECT_THAT(job.end(), testing::AllOf(testing::Ge(work.start), testing::Le(work.end())));

  ASSERT_EQ(trace.events.links.size(), 1);
  const Link& link = trace.events.links[0];
  EXPECT_EQ(link.from.kind, AnchorKind::mark);
  EXPECT_EQ(link.from.thread, job.thread);
  EXPECT_EQ(link.to_id, work.id);
  EXPECT_EQ(link.to.start, work.start);
}

TEST(Api, WorksFromC) {
  const auto [outcome, trace] = record({program_path("every_macro_c")});
  EXPECT_EQ(outcome.out, "3\n");
  ASSERT_THAT(outline(trace), ElementsAre("manual", "  scoped", "    inner", "      dynamic"));
  EXPECT_EQ(describe(trace.zones[0].arguments), "late=7");
  EXPECT_EQ(describe(trace.zones[1].arguments), "int=-1 uint=2 double=0.5 bool=true text=dynamic");
  EXPECT_EQ(trace.zones[1].where.category, "c");
  EXPECT_EQ(trace.zones[2].where.category, "other");
  EXPECT_THAT(mark_lines(trace), ElementsAre("mark: mark ", "message: hello ", "frame: frame "));
  EXPECT_THAT(counter_values(trace), ElementsAre(testing::Pair("whole", Value(int64_t{3})),
                                                 testing::Pair("real", Value(1.5))));
  EXPECT_EQ(trace.events.async_zones.size(), 1);
  EXPECT_EQ(trace.events.links.size(), 1);
}

TEST(Api, DisabledProgramsNeedNoLibraryAndEvaluateNothing) {
  for (const char* name : {"every_macro_disabled", "every_macro_c_disabled"}) {
    const auto [outcome, trace] = record({program_path(name)});
    EXPECT_THAT(outcome.out, testing::StartsWith("0"));
    EXPECT_EQ(trace.catalog.threads.size(), 0);
  }
}

TEST(Api, ThreadsWithoutANameHaveTheKernels) {
  const Trace trace = record(scripted({"thread zones a 1, kernel-name renamed"})).trace;
  EXPECT_EQ(trace.catalog.threads.at(trace.zones.at(0).thread).name, "renamed");
}

class Clocks : public testing::TestWithParam<const char*> {};

TEST_P(Clocks, TimesAreThoseOfTheMonotonicClock) {
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  Puppet puppet({"--clock", GetParam()});
  const Nanos before = now();
  puppet.perform({"in outer spin 1, sleep 450"});
  const Nanos after = now();
  puppet.finish();

  const Trace trace = load_trace(puppet.path());
  ASSERT_THAT(outline(trace), ElementsAre("outer", "  spin"));
  EXPECT_GE(trace.zones[0].start, before);
  EXPECT_GE(trace.zones[0].duration, 450'000'000);
  EXPECT_LE(trace.zones[0].end(), after);
}

INSTANTIATE_TEST_SUITE_P(Api, Clocks, testing::Values("counter", "system"));

TEST(Api, ArgumentsReachAZoneThatOutlastsABlock) {
  Puppet puppet;
  puppet.perform({"begin long", "annotate long first 1", "spin 300000", "sleep 250",
                  "annotate long second 2", "end long"});
  puppet.finish();
  const Trace trace = load_trace(puppet.path());
  EXPECT_EQ(zone_counts(trace), (Counts{{"long", 1}, {"spin", 300'000}}));
  EXPECT_EQ(describe(trace.zones[0].arguments), "first=1 second=2");
  Nanos self = 0;
  for (const ZoneRow& zone : trace.zones) self += zone.self;
  EXPECT_EQ(self, trace.zones[0].duration);
}

TEST(Api, SitesPastTheSharedTableStillArrive) {
  const Trace trace = record(scripted({"sites 40000"})).trace;
  ASSERT_EQ(trace.zones.size(), 40'000);
  for (uint32_t i = 0; i < trace.zones.size(); ++i) {
    ASSERT_EQ(trace.zones[i].where.name, "site " + std::to_string(i));
    ASSERT_EQ(trace.zones[i].where.line, i);
  }
}

TEST(Api, NamesMaySpanChunksAndAreCutAtTheLimit) {
  const Trace trace =
      record(scripted({"long-name 65536", "long-name 262144", "long-name 262145", "spin 1"})).trace;
  ASSERT_EQ(trace.zones.size(), 4);
  EXPECT_TRUE(trace.zones[0].where.name == std::string(65'536, 'n'));
  EXPECT_TRUE(trace.zones[1].where.name == std::string(262'144, 'n'));
  EXPECT_EQ(trace.zones[2].where.name.size(), 262'144);
  EXPECT_EQ(finding_counts(trace.findings), (Counts{{"truncated", 1}}));
}

}  // namespace
}  // namespace skein::test
