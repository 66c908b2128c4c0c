#include <fmt/core.h>

#include "answers/support.hpp"
#include "support/scripted.hpp"
#include "tables/tables.hpp"

namespace skein::test {
namespace {

using namespace testing;

Outcome sql(const Words& arguments) {
  return run(Words{skein_path(), "sql"} + arguments);
}

TEST(Sql, HasTheColumnsOfTheContract) {
  Simulation program;
  program.begin(0, "frame");
  program.launch("blur", 10 * us);
  program.end(20 * us);
  const Words trace = {program.saved()};
  EXPECT_THAT(ask_skein(trace,
                        "select id, process, thread, name, category, start_ns, dur_ns, self_ns, "
                        "depth, parent_id, unfinished from zones"),
              ElementsAre("1|10|11|frame|category|0|20000|15000|0||0",
                          "2|10|11|cudaLaunchKernel|category|0|5000|5000|1|1|0"));
  EXPECT_THAT(ask_skein(trace,
                        "select id, process, queue, kind, name, start_ns, dur_ns, bytes, "
                        "launch_id, batch_id from gpu_ops"),
              ElementsAre("3|10|queue|kernel|blur|8000|10000|0|2|"));
  for (const char* query :
       {"select id, process, device, queue, kind, name, start_ns, dur_ns from gpu_ranges",
        "select process, name, time_ns from marks",
        "select process, name, time_ns, value from counters",
        "select process, pool, address, bytes, alloc_ns, free_ns, stack_id, zone_id from "
        "allocations",
        "select process, thread, time_ns, stack_id from samples",
        "select stack_id, depth, function, file, line from stacks",
        "select id, parent_id, model, version, start_ns, dur_ns, queue_ns, compute_ns, gpu_ns from "
        "requests",
        "select kind, count, detail from findings"}) {
    EXPECT_THAT(ask_skein(trace, query), IsEmpty());
  }
}

// An expression around a column keeps its filter from being pushed down.
TEST(Sql, FiltersGiveWhatAWholeScanGives) {
  const Scratch scratch;
  const Words trace = {scratch / "t.skein"};
  for (uint32_t seed = 1; seed <= 4; ++seed) {
    random_sketch(seed).save(trace[0]);
    const Rows starts = ask_skein(trace, "select start_ns from zones order by 1");
    for (size_t i = 0; i + 9 < starts.size(); i += starts.size() / 5) {
      const auto rows = [&](const char* column) {
        return ask_skein(
            trace, fmt::format("select * from zones where {} between {} and {} order by id", column,
                               starts[i], starts[i + 9]));
      };
      EXPECT_THAT(rows("start_ns"), AllOf(Eq(rows("start_ns + 0")), SizeIs(Ge(10)))) << seed;
    }
    const auto named = [&](const char* column) {
      return ask_skein(trace, fmt::format("select id from zones where {0} = (select max(name) from "
                                          "zones) or {0} < 'b' order by 1",
                                          column));
    };
    EXPECT_EQ(named("name"), named("name || ''"));
  }
}

TEST(Sql, JoinsAgreeWithTheTimeline) {
  const Scratch scratch;
  Sketch sketch = random_sketch(7);
  sketch.save(scratch / "t.skein");
  const Trace trace = sketch.load();
  const auto children =
      std::ranges::count_if(trace.zones, [](const Zone& zone) { return zone.parent != 0; });
  EXPECT_THAT(ask_skein({scratch / "t.skein"},
                        "select count(*) from zones a join zones b on a.parent_id = b.id and "
                        "a.depth = b.depth + 1"),
              ElementsAre(std::to_string(children)));
  EXPECT_THAT(
      ask_skein({scratch / "t.skein"},
                "select sum((select count(*) from zones b where b.parent_id = a.id)) from zones a"),
      ElementsAre(std::to_string(children)));
}

TEST(Sql, NamesStayTextInEachOutput) {
  Simulation program;
  program.work("=cmd(\"a\",\033[2J)", 5);
  const Words query = {program.saved(), "-q",
                       "select name, dur_ns / 2.0 as half, null as none from zones"};
  EXPECT_EQ(sql(query).out,
            "  name               half  none\n  =cmd(\"a\",\\x1b[2J)   2.5  NULL\n");
  EXPECT_EQ(sql(query + Words{"--csv"}).out, "name,half,none\n\"'=cmd(\"\"a\"\",\033[2J)\",2.5,\n");
  EXPECT_EQ(nlohmann::json::parse(sql(query + Words{"--json"}).out)[0]["name"],
            "=cmd(\"a\",\033[2J)");
}

TEST(Sql, ReadsStatementsFromItsInputAndStopsAtAMistake) {
  Simulation program;
  program.work("a", 5);
  Child shell({skein_path(), "sql", program.saved(), "--csv"});
  shell.send(
      "create view v as select name from zones;\nselect *\n  from v; select 2 as n;\nselect "
      "nonsense;\nselect 3;\n");
  const Outcome outcome = shell.wait();
  EXPECT_EQ(outcome.out, "name\n\"a\"\nn\n2\n");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("no such column: nonsense"));
}

TEST(Sql, ACommandMayFollowAComment) {
  Simulation program;
  program.work("a", 5);
  Child shell({skein_path(), "sql", program.saved()});
  shell.send("-- which are there?\n.tables\n.mode csv\n");
  const Outcome outcome = shell.wait();
  EXPECT_THAT(outcome.out, HasSubstr("gpu_ops"));
  EXPECT_THAT(outcome.err, HasSubstr("there is no command"));
}

TEST(Sql, TellsOfLostEvents) {
  Simulation program;
  program.work("a", 5);
  program.parcel().gaps.push_back({1, GapKind::dropped, 1, 2, 9});
  EXPECT_THAT(sql({program.saved(), "-q", "select 1"}).err, HasSubstr("dropped_events: 9"));
  EXPECT_EQ(sql({program.saved(), "-q", "select 1", "--strict"}).status, 1);
}

TEST(Sql, DescribesATable) {
  const std::string trace = in_source("tests/compat/release-1/whole.skein");
  EXPECT_THAT(run({skein_path(), "sql", trace, "-q", ".tables zones"}).out,
              testing::ContainsRegex("\n  self_ns +Its duration less"));
  EXPECT_EQ(run({skein_path(), "sql", trace, "-q", ".tables none"}).status, 2);
}

TEST(Sql, EachWorkedQueryGivesRows) {
  Simulation program;
  program.begin(0, "frame");
  for (int i = 0; i < 4; ++i) program.launch("sgemm", 10 * us);
  program.work("cudaStreamSynchronize", ms);
  program.launch("upload", 10 * us, GpuOpKind::copy, 4096);
  program.end(2 * ms);
  program.parcel().frames.push_back({.key = 1, .function = "main"});
  program.parcel().stacks.push_back({1, 1});
  program.parcel().cpu_samples.push_back({1, 11, "main", 5, 1000, StackId{1}});
  ensemble_scene().save(program.scratch / "requests.skein");
  run(recording(program.scratch / "pools.skein", {program_path("pool_program")}, {"--stacks"}));
  const Words traces = {program.saved(), program.scratch / "requests.skein",
                        program.scratch / "pools.skein"};

  size_t queries = 0;
  std::string query;
  for (const std::string& line : lines_of(read_file(in_source("docs/analysing/sql-queries.md")))) {
    if (line.starts_with("    ")) query += line + "\n";
    if (!query.ends_with(";\n")) continue;
    EXPECT_THAT(ask_skein(traces, query), Not(IsEmpty())) << query;
    query.clear();
    ++queries;
  }
  EXPECT_GE(queries, 10);
}

}  // namespace
}  // namespace skein::test
