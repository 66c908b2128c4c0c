// Whatever the index does for SQL, the rows are those that SQLite gives for a table of its own.
#include <fmt/core.h>

#include "index/ordering.hpp"
#include "index/support.hpp"

namespace skein::test {
namespace {

using namespace testing;

TEST(IndexQueries, OrdersGroupsAndJoinsAgreeWithSqlite) {
  const Scratch scratch;
  long_sketch(2, 20'000).save(scratch / "t.skein");
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long queries are split
  const Words queries = {
      "select hex(name), count(*), sum(dur_ns), min(parent_id) from {z} group by name",
      "select hex(name), count(*) from {z} group by name order by name desc",
      "select thread, depth, hex(name), max(id) from {z} where self_ns > 1 group by thread, depth, "
      "name",
      "select parent_id, count(*) from {z} group by parent_id",
      "select key, count(*), sum(typeof(value) = 'text'), max(hex(value)) from {a} group by key",
      "select id, hex(name) from {z} order by dur_ns desc, id limit 10",
      "select id from {z} order by dur_ns, name desc, id limit 7 offset 3",
      "select id from {z} where name = 'rare' order by start_ns desc, id limit 5",
      "select id from {z} where name = 'rare' order by id limit 5000",
      // SQLite does not show a table a term between two of its columns.
      "select id from {z} where self_ns = dur_ns order by dur_ns desc, id limit 10",
      "select id from {z} where name like 'r%' order by dur_ns desc, id limit 10",
      "select count(*), sum(p.dur_ns - c.dur_ns) from {z} c join {z} p on c.parent_id = p.id",
      "select hex(p.name), count(*) from {z} c left join {z} p on c.parent_id = p.id group by 1",
      "select count(*), sum(z.start_ns) from {g} g join {z} z on z.id = g.launch_id",
      "select count(*), count(z.id) from {g} g left join {z} z on z.id = g.id * 7919 % 30011",
      "select depth from {z} where id = 5000 or id = 5001.0 or id = '5002' or id = null order by "
      "id",
      // SQLite tells rows apart by their numbers, whichever way they were found.
      "select count(*), count(distinct z.rowid), sum(z.rowid) from {g} g join {z} z on z.parent_id "
      "= g.launch_id",
      "select count(*) from {g} g join {a} a on a.event_id = g.id or a.event_id = g.launch_id",
      "select count(*) from {z} z right join {g} g on z.id = g.launch_id",
      "select rowid from {z} order by dur_ns desc, id limit 5",
      "select min(rowid), sum(rowid) from {z} group by name",
      "select count(*) from {z} where start_ns between 10000 and 10100 or dur_ns > 100",
      "select (select hex(name) from {z} where depth = g.id % 5 order by dur_ns desc, id limit 1) "
      "from {g} g order by id limit 20",
      // After a few rows, each of these searches a sorted copy.
      "select count(*), sum(z.id) from {g} g cross join {z} z on z.start_ns between g.start_ns - "
      "2.5 and g.start_ns and z.depth = g.id % 4",
      "select count(*), sum(z.id) from {g} g cross join {z} z on z.parent_id = ' +' || g.launch_id",
      "select count(*), sum(z.id) from {g} g cross join {z} z on z.name = iif(g.id % 9, null, "
      "'rare') and z.start_ns < 'x' and z.id > g.id",
      "select count(*) from {g} g cross join {z} z on z.name = 'rare' and z.id < zeroblob(g.id % "
      "2) "
      "where g.start_ns < 1000",
      "select sum((select start_ns from {z} where name = 'rare' and start_ns < g.start_ns order by "
      "start_ns desc limit 1)) from {g} g where g.start_ns < 9000",
      "select sum((select id from {z} where start_ns between g.start_ns and g.start_ns + 50 order "
      "by dur_ns desc, id limit 1)) from {g} g where g.start_ns < 3000",
  };
  // NOLINTEND(bugprone-suspicious-missing-comma)
  Child indexed({skein_path(), "sql", "--csv", scratch / "t.skein"});
  Child copied({skein_path(), "sql", "--csv", scratch / "t.skein"});
  copied.send(
      "create table z as select * from zones; create index by_id on z (id);"
      "create index by_parent on z (parent_id); create index by_start on z (start_ns);"
      "create table g as select * from gpu_ops; create table a as select * from args;"
      "create index by_event on a (event_id);\n");
  for (const std::string& query : queries) {
    const auto with = [&](const char* zones, const char* gpu_ops, const char* args) {
      return fmt::format(fmt::runtime("select * from (select 'next' as query); " + query + ";\n"),
                         fmt::arg("z", zones), fmt::arg("g", gpu_ops), fmt::arg("a", args));
    };
    indexed.send(with("zones", "gpu_ops", "args"));
    copied.send(with("z", "g", "a"));
  }
  const auto answers_of = [](Child& shell) {
    const Outcome outcome = shell.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::vector<Rows> answers;
    for (const std::string& line : lines_of(outcome.out))
      line == "query" ? void(answers.emplace_back()) : answers.back().push_back(line);
    return answers;
  };
  const std::vector<Rows> answers = answers_of(indexed);
  const std::vector<Rows> expected = answers_of(copied);
  ASSERT_THAT(answers, SizeIs(queries.size()));
  for (size_t i = 0; i < queries.size(); ++i) {
    // After the word and the header, which may name the table.
    ASSERT_GT(answers[i].size(), 2) << queries[i];
    EXPECT_EQ(Rows(answers[i].begin() + 2, answers[i].end()),
              Rows(expected[i].begin() + 2, expected[i].end()))
        << queries[i];
  }
}

TEST(IndexQueries, ARangeOrTheFirstFewReadOnlyTheirPortions) {
  Simulation program;
  for (int i = 0; i < 100'000; ++i) {
    program.work("step", i == 70'000 ? 500 : 1);
    if (i % 10'000 == 0) program.next_parcel();
  }
  index::Index index({{program.saved()}});
  const tables::Table& zones = *tables::find_table("zones");
  const size_t start = zones.index_of("start_ns").value();
  size_t portions = 0;
  index::Query query = {&zones, tables::only(0), {}, [&](double /*done*/) { ++portions; }};
  const auto first_id = [](index::RowStream& stream) {
    const index::Rows* rows = stream.next();
    return std::get<int64_t>(rows->cells[0][rows->chosen[0]]);
  };

  EXPECT_EQ(first_id(*index::ordered_scan(index.derived(), query,
                                          {{zones.index_of("dur_ns").value(), true}}, 1)),
            70'001);
  EXPECT_LE(std::exchange(portions, 0), 3);
  query.range = {{start, index::Comparison::at_least, 50'000.0L},
                 {start, index::Comparison::less, 50'010.0L}};
  index::Scan scan(index.derived(), query);
  EXPECT_EQ(first_id(scan), 50'001);
  while (scan.next() != nullptr) {
  }
  EXPECT_LE(portions, 2);
}

}  // namespace
}  // namespace skein::test
