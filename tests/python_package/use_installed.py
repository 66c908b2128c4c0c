"""Run by the Python of a new venv that has Skein and DuckDB, in an empty folder.

It records itself with the venv's command, and reads that back.
"""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import skein


def be_recorded() -> None:
    for number in range(3):
        with skein.zone("load", rows=number):
            skein.counter("loss", number)
    mapped = {
        line.split(None, 5)[-1]
        for line in Path("/proc/self/maps").read_text().splitlines()
    }
    print(*(path for path in mapped if "/libskein.so" in path))


def record_and_read() -> None:
    command = os.path.join(sys.prefix, "bin/skein")
    words = [command, "record", "--heap", "--", sys.executable, __file__, "recorded"]
    subprocess.run(words, check=True)
    # rocpd takes SQLite, which the wheel brings.
    subprocess.run(
        [sys.executable, "-m", "skein", "export", "trace.skein", "-o", "trace.db"],
        check=True,
    )
    for path in ("trace.skein", "trace.db"):
        zones = importlib.import_module("duckdb").from_arrow(
            skein.open(path).table("zones")
        )
        found = zones.query(
            "zones", "select count(*) from zones where name = 'load'"
        ).fetchall()
        print(found)
        assert found == [(3,)]


if __name__ == "__main__":
    be_recorded() if sys.argv[1:] else record_and_read()
