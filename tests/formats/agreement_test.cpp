// One trace is exported in every format, and each outside reader must find Skein's own totals.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "formats/judges.hpp"
#include "formats/sampled_sketch.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAreArray;

constexpr uint32_t recorded = 0;

// The parameter is a seed, or stands for a recording of the example.
class Agreement : public ::testing::TestWithParam<uint32_t> {
 protected:
  void SetUp() override {
    if (GetParam() == recorded) {
      // Drivers leak when the loader unloads them.
      ASSERT_EQ(run({skein_path(), "record", "-o", path, "--", "env", "LSAN_OPTIONS=detect_leaks=0",
                     in_build("bin/skein-example")})
                    .status,
                0);
    } else {
      random_sketch(GetParam()).save(path);
    }
    trace = load_trace(path);
    ASSERT_FALSE(trace.events.gpu_ops.empty());
  }

  std::string exported(std::string_view name, const Words& options = {}) {
    const Outcome outcome =
        run(Words{skein_path(), "export", path, "-o", scratch / name} + options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return scratch / name;
  }

  Scratch scratch;
  std::string path = scratch / "trace.skein";
  Trace trace;
};

TEST_P(Agreement, WithPerfetto) {
  REQUIRE_PERFETTO();
  const auto [faults, answers] = ask_perfetto(
      exported("t.pftrace"),
      {R"(
    select case when category glob 'skein.async*' then 'async'
      when category glob 'skein.gpu_op.*' then substr(category, 14) else 'zone' end as kind, name, count(*), sum(dur)
    from slice where kind != 'zone' or ifnull(category, '') not glob 'skein.*' group by 1, 2)",
       "select depth, count(*) from slice where ifnull(category, '') not glob 'skein.*' group by 1",
       R"(select count(*) from counter c join counter_track t on t.id = track_id
          where name not glob 'live bytes: *' and name != 'skein CPU time (ns)')",
       R"(select source.ts, target.ts from flow join slice source on slice_out = source.id
          join slice target on slice_in = target.id where target.category glob 'skein.gpu_op.*')",
       "select tid || ',' || count(*) from perf_sample join thread using (utid) group by tid",
       "select name || ',' || sum(dur) from slice where category = 'skein.wait' group by name"});
  EXPECT_THAT(faults, IsEmpty());
  EXPECT_THAT(answers[0], UnorderedElementsAreArray(Totals(trace).rows()));

  std::map<uint32_t, int> at_depth;
  for (const ZoneRow& zone : trace.zones) ++at_depth[zone.depth];
  Rows depths;
  for (const auto& [depth, count] : at_depth) depths.push_back(fmt::format("{}|{}", depth, count));
  EXPECT_EQ(answers[1], depths);
  EXPECT_THAT(answers[2], ElementsAre(std::to_string(trace.events.counters.size() +
                                                     trace.measured_counters.size())));

  Rows launches;
  for (const GpuOp& op : trace.events.gpu_ops)
    launches.push_back(fmt::format("{}|{}", op.launch.start, op.start));
  EXPECT_THAT(answers[3], UnorderedElementsAreArray(launches));

  EXPECT_EQ(answers[4], sql_rows({path}, "select thread, count(*) from samples group by 1"));
  EXPECT_EQ(answers[5], sql_rows({path}, "select reason, sum(dur_ns) from cpu_waits group by 1"));
}

TEST_P(Agreement, WithBabeltrace) {
  REQUIRE_PROGRAM("babeltrace2");
  Totals totals;
  size_t marks = 0;
  for (const std::string& line :
       ask_babeltrace(exported("ctf", {"--format", "ctf", "--packet-size", "4K"}))) {
    const std::string event = line.substr(23, line.find(':') - 23);
    const std::map<std::string, std::string> kinds = {
        {"zone", "zone"}, {"async_zone", "async"}, {"gpu_op", field_of(line, "kind")}};
    if (kinds.contains(event))
      totals.add(kinds.at(event), field_of(line, "name"), std::stoll(field_of(line, "duration")));
    if (event == "mark") ++marks;
  }
  EXPECT_EQ(totals.rows(), Totals(trace).rows());
  EXPECT_EQ(marks, trace.events.marks.size());
}

TEST_P(Agreement, WithSqliteThroughAmdsViews) {
  REQUIRE_PROGRAM("sqlite3");
  const std::string file = exported("t.db");
  EXPECT_THAT(ask_sqlite(file, "pragma foreign_key_check; pragma integrity_check"),
              ElementsAre("ok"));
  EXPECT_THAT(ask_sqlite(file, R"(
    with kinds (event_id, own) as (select id, substr(extdata ->> 'skein_category', 14) from rocpd_event)
    select kind, name, count(*), sum(duration) from (
      select iif(extdata ->> 'skein_category' glob 'skein.async*', 'async', 'zone') as kind, name, duration from regions
      union all select coalesce(own, 'kernel'), name, duration from kernels join rocpd_kernel_dispatch using (id) join kinds using (event_id)
      union all select coalesce(own, 'copy'), name, duration from memory_copies join rocpd_memory_copy using (id) join kinds using (event_id))
    group by 1, 2)"),
              UnorderedElementsAreArray(Totals(trace).rows()));

  const Parcel& events = trace.events;
  const size_t counters = events.counters.size() + trace.measured_counters.size();
  EXPECT_THAT(
      ask_sqlite(file, R"(
    select count(*) from (select stack_id from kernels union all select stack_id from memory_copies) join regions using (stack_id);
    select count(*) from memory_allocations; select count(*) from samples; select count(*) from rocpd_pmc_event)"),
      ElementsAre(std::to_string(events.gpu_ops.size()), std::to_string(events.allocations.size()),
                  std::to_string(events.marks.size() + counters + events.gaps.size() +
                                 events.links.size() + events.gpu_ranges.size()),
                  std::to_string(counters)));
}

TEST_P(Agreement, WithFoldedStacks) {
  std::map<EventId, std::string> stacks;
  std::map<std::string, std::map<std::string, Nanos>> expected;
  std::vector<ZoneRow> zones = trace.zones;
  std::ranges::stable_sort(zones, {}, &Zone::depth);
  for (const ZoneRow& zone : zones) {
    stacks[zone.id] =
        (zone.depth == 0 ? "" : stacks.at(zone.parent) + ";") + std::string(zone.where.name);
    expected["zones"][stacks[zone.id]] += zone.self;
  }
  for (const GpuOp& op : trace.events.gpu_ops) {
    const bool is_copy = op.kind == GpuOpKind::copy || op.kind == GpuOpKind::fill;
    expected[is_copy ? "copies" : "kernels"]
            [stacks.at(op.launch_id) + ";" + std::string(op.name)] += op.duration;
  }
  for (const auto& [weight, sums] : expected) {
    Rows lines;
    for (const auto& [stack, ns] : sums) {
      if (ns > 0) lines.push_back(fmt::format("{} {}", stack, ns));
    }
    EXPECT_THAT(lines_of(read_file(exported("t.folded", {"--weight", weight}))),
                UnorderedElementsAreArray(lines));
  }
}

TEST_P(Agreement, WithCsvAsSqliteReadsIt) {
  REQUIRE_PROGRAM("sqlite3");
  const Outcome outcome =
      run({"sqlite3", ":memory:", ".import --csv " + exported("t.csv") + " events", R"(
    select case event when 'gpu_op' then kind when 'zone' then 'zone' else 'async' end, name, count(*), sum(dur_ns)
    from events where event in ('zone', 'async_zone', 'gpu_op') group by 1, 2)"});
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(lines_of(outcome.out), UnorderedElementsAreArray(Totals(trace).rows()));
}

INSTANTIATE_TEST_SUITE_P(Exports, Agreement, ::testing::Values(recorded, 1, 2, 3));

}  // namespace
}  // namespace skein::test
