#include <unistd.h>

#include "memory/support.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using namespace testing;

double percent_of(const Profile& profile, const questions::SampleCount& count) {
  return 100.0 * static_cast<double>(count.samples) /
         static_cast<double>(profile.report.samples.all.samples);
}

TEST(Samples, SeventyAndThirtyWithoutPrivilegesOrFramePointers) {
  REQUIRE_SAMPLING();
  const Words unprivileged =
      geteuid() == 0 ? Words{"setpriv", "--bounding-set=-all", "--inh-caps=-all"} : Words{};
  const Profile profile({program_path("busy_program"), "split"}, {"--sample"}, unprivileged);
  EXPECT_NEAR(percent_of(profile, profile.samples_of("seventy").total), 70, 3);
  EXPECT_NEAR(percent_of(profile, profile.samples_of("thirty").total), 30, 3);
  EXPECT_GT(percent_of(profile, profile.samples_of("main").total), 99);
  EXPECT_THAT(profile.report.samples.functions.at(0).name, HasSubstr("spin"));

  // With no zones, a flame graph is of the samples.
  const Counts folded = profile.folded({});
  EXPECT_EQ(weight_with(folded, ""), profile.report.samples.all.samples);
  EXPECT_EQ(weight_with(folded, ";main;thirty"), profile.samples_of("thirty").total.samples);
  EXPECT_THAT(run({skein_path(), "export", profile.path, "-o", profile.scratch / "x.db"}).err,
              HasSubstr("not_exported"));
}

TEST(Samples, GoThroughADistributionsStrippedProgram) {
  REQUIRE_SAMPLING();
  REQUIRE_TOOL(on_path("sqlite3"), "sqlite3");
  const Profile profile(
      {"sqlite3", ":memory:", "select sum(length(hex(value))) from generate_series(1, 3000000)"},
      {"--sample"});
  EXPECT_GT(percent_of(profile, profile.samples_of("sqlite3_step").total), 80);
  EXPECT_GT(percent_of(profile, profile.samples_of("__libc_start_main").total), 80);
}

TEST(Samples, GoThroughAStaticProgram) {
  REQUIRE_SAMPLING();
  const Profile profile({program_path("busy_program_static"), "tree"}, {"--sample"});
  EXPECT_GT(weight_with(profile.folded({}), ";main;seventy"), 50);
}

TEST(Samples, NoneAreKeptDuringAPause) {
  REQUIRE_SAMPLING();
  const Profile profile({program_path("busy_program"), "tree"}, {"--sample", "--paused"});
  EXPECT_THAT(profile.report.samples.threads, IsEmpty());
}

TEST(Samples, ARefusalSaysWhatToChangeAndTheRestIsRecorded) {
  const Profile profile(scripted({"zones a 1"}), {"--sample"},
                        {program_path("busy_program"), "forbid"});
  EXPECT_EQ(profile.outcome.status, 0);
  EXPECT_EQ(profile.report.totals.zones, 1);
  EXPECT_THAT(profile.findings(), ElementsAre(Pair("sampling_refused", 1)));
  EXPECT_THAT(profile.outcome.err,
              AnyOf(HasSubstr("perf_event_paranoid"), HasSubstr("CONFIG_PERF_EVENTS")));
}

TEST(Samples, WithinKeepsThoseInsideTheZonesOnTheirThread) {
  Sketch sketch;
  sketch.zone(10, 20, "draw");
  sketch.zone(30, 40, "other");
  sketch.next_parcel();
  const int64_t tid = sketch.load().catalog.threads.at(1).tid;
  for (const Nanos time : {5, 15, 16, 35})
    sketch.parcel().cpu_samples.push_back({1, tid, "main", time, 1});
  sketch.parcel().cpu_samples.push_back({1, tid + 7, "another", 15, 1});
  const Scratch scratch;
  sketch.save(scratch / "t.skein");
  EXPECT_EQ(run({skein_path(), "export", scratch / "t.skein", "--within", "draw", "--weight",
                 "samples", "--format", "folded", "-o", "-"})
                .out,
            "main 2\n");
}

TEST(ProcessCounters, AreInEveryRecordingEvenOfADescendantThatNeverJoins) {
  const Trace trace =
      record({"sh", "-c", R"("$0" large; true)", program_path("busy_program")}).trace;
  int64_t resident = 0;
  double cpu_seconds = 0;
  const CounterSample* last = nullptr;
  for (const CounterSample& sample : trace.measured_counters) {
    if (trace.catalog.process_of(sample).name != "busy_program") continue;
    if (sample.name == resident_counter) {
      resident = std::max(resident, std::get<int64_t>(sample.value));
    } else if (const CounterSample* before = std::exchange(last, &sample)) {
      cpu_seconds +=
          static_cast<double>(std::get<int64_t>(before->value) * (sample.time - before->time)) /
          1e11;
    }
  }
  EXPECT_THAT(resident >> 20, AllOf(Ge(64), Le(80)));
  // It is found only after it has used some, and is last seen a little before its end.
  EXPECT_THAT(cpu_seconds, AllOf(Gt(0.05), Lt(1)));
}

double highest_of(const Profile& profile, std::string_view counter) {
  const auto row =
      std::ranges::find(profile.report.counters, counter, &questions::CounterRow::name);
  return row == profile.report.counters.end() ? 0 : row->max;
}

TEST(ProcessCounters, GoOnAfterTheFirstThreadHasEnded) {
  const Profile profile({program_path("busy_program"), "first-thread-ends"}, {});
  EXPECT_GE(highest_of(profile, resident_counter), 64 << 20);
}

TEST(ProcessCounters, NeverShowMoreCpuThanThreadsAndProcessorsHave) {
  const double processors = std::thread::hardware_concurrency();
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT(highest_of(Profile({program_path("busy_program"), "bursts"}, {}), cpu_counter),
                AllOf(Gt(0), Le(100 * processors)));
  }
}

TEST(Samples, NameCodeThatWasMovedToOtherPages) {
  REQUIRE_SAMPLING();
  const Profile profile({program_path("busy_program"), "moved-code"}, {"--sample"});
  EXPECT_GT(percent_of(profile, profile.samples_of("seventy").total), 90);
}

TEST(ProcessCounters, ComeBackFromEveryTimelineFormat) {
  const Profile profile(scripted({"zones a 1", "spin 50"}), {});
  ASSERT_GT(profile.report.totals.counter_samples, 0);
  for (const char* name : {"t.json", "t.pftrace", "t.db", "t.ctf"}) {
    run({skein_path(), "export", profile.path, "-o", profile.scratch / name});
    const questions::Report again = report_of(profile.scratch / name);
    EXPECT_EQ(again.totals.counter_samples, profile.report.totals.counter_samples) << name;
    EXPECT_THAT(finding_counts(again.findings), IsEmpty()) << name;
  }
}

}  // namespace
}  // namespace skein::test
#include <thread>
