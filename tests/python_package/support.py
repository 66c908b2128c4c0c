"""Records scripts with the build under test."""

import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any

import skein

BUILD = Path(os.environ["SKEIN_BUILD"]).resolve()
COMMAND = BUILD / "bin/skein"
SOURCE = Path(__file__).resolve().parents[2]


def rows(trace: skein.Trace, query: str) -> list[tuple[Any, ...]]:
    return [tuple(row.values()) for row in trace.sql(query).rows()]


class Case(unittest.TestCase):
    """Each test runs in a folder of its own, with a cache of its own."""

    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="skein test ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        self.folder = Path(folder.name).resolve()
        os.chdir(self.folder)
        os.environ["SKEIN_CACHE_HOME"] = str(self.folder / "cache")

    def output_of(self, *words: str | Path, env: dict[str, str] | None = None) -> str:
        done = subprocess.run(
            words, capture_output=True, text=True, check=False, env=env
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.errors = done.stderr
        return done.stdout

    def script(self, code: str) -> Path:
        """The first line of the code, which starts with a line break, is line 2."""
        path = self.folder / "script.py"
        path.write_text("import skein" + textwrap.dedent(code))
        return path

    def record(
        self, code: str, *options: str, name: str = "trace.skein"
    ) -> skein.Trace:
        """Reading the result fails if anything in it is missing or wrong."""
        words = ("record", "--no-sample", *options, "-o", name, "--", sys.executable)
        self.printed = self.output_of(COMMAND, *words, self.script(code))
        self.assertNotIn("Traceback", self.errors)
        return skein.open(name, strict=True)
