"""duckdb_grouping.py LIBRARY TRACE FOLDER: the seconds that DuckDB takes to group the zones by name,
first over Skein's Arrow stream and then over the Parquet data set in FOLDER."""

import sys
import time
from typing import Any

import duckdb  # type: ignore[import-not-found]
from read_tables import Trace


def grouped(rows: str, stream: Any = None) -> tuple[float, Any]:
    connection = duckdb.connect()
    started = time.monotonic()
    if stream is not None:
        connection.register("stream", stream().__arrow_c_stream__())
    query = f"select name, count(*), sum(dur_ns) from {rows} group by 1 order by 1"
    result = connection.sql(query).fetchall()
    return time.monotonic() - started, result


def main() -> None:
    library, path, folder = sys.argv[1:]
    trace = Trace(library, path)
    # The first round builds the index, and loads what Python loads late.
    for _ in range(2):
        arrow = grouped("stream", lambda: trace.table("zones", ["name", "dur_ns"]))
        parquet = grouped(f"'{folder}/zones/*/*.parquet'")
    if arrow[1] != parquet[1]:
        sys.exit("the two results differ")
    print(arrow[0], parquet[0])


if __name__ == "__main__":
    main()
