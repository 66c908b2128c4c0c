"""The tables, as pandas, Polars, DuckDB and pyarrow read them."""

import importlib
import unittest

from support import Case, rows

# By name, since the linter's Python lacks them.
duckdb, pandas, polars, pyarrow = map(
    importlib.import_module, ("duckdb", "pandas", "polars", "pyarrow")
)

SCRIPT = """
    with skein.zone("all"):
        for i in range(40_000):
            with skein.zone(("é", "b")[i % 2]): skein.counter("loss", i / 2)
"""


class DataFrames(Case):
    def test_each_library_finds_the_totals_of_sql(self) -> None:
        trace = self.record(SCRIPT)
        query = "select name, sum(dur_ns) from zones group by 1 order by 1"
        expected = rows(trace, query)
        self.assertLessEqual({"all", "b", "é"}, {name for name, _ in expected})
        for zones in (
            trace.table("zones", ["name", "dur_ns"]),
            trace.sql("select * from zones"),
        ):
            self.assertEqual(duckdb.sql(query).fetchall(), expected)
            sums = polars.DataFrame(zones).group_by("name").agg(polars.sum("dur_ns"))
            self.assertEqual(sums.sort("name").rows(), expected)
            sums = pandas.DataFrame.from_arrow(zones).groupby("name")["dur_ns"].sum()
            self.assertEqual(list(sums.items()), expected)

    def test_duckdb_joins_a_table_with_itself(self) -> None:
        zones = self.record(SCRIPT).table("zones")
        query = """select count(*) from zones z join zones p on p.id = z.parent_id
                   where p.name = 'all' and z.category = ''"""
        self.assertEqual(duckdb.sql(query).fetchall(), [(40_000,)], zones)

    def test_all_streams_are_valid_arrow(self) -> None:
        trace = self.record(SCRIPT)
        odd = ("select null as a, 1.5 as b, '' as c", "select name from zones where 0")
        for table in (*map(trace.table, trace.tables), *map(trace.sql, odd)):
            whole = pyarrow.table(table)
            whole.validate(full=True)
            self.assertEqual(whole.to_pylist(), list(table.rows()))
            self.assertEqual(polars.DataFrame(table).shape, whole.shape)
            self.assertEqual(len(duckdb.from_arrow(table).fetchall()), len(whole))


if __name__ == "__main__":
    unittest.main()
