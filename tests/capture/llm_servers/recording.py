"""Records a server with the build under test, and asks about its trace."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["SKEIN_BUILD"]).resolve()
SKEIN = BUILD / "bin/skein"
HERE = Path(__file__).resolve().parent


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.trace = self.folder / "trace.skein"
        self.variables = {
            **os.environ,
            "SKEIN_CACHE_HOME": str(self.folder / "cache"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def output_of(self, *words, status=0):
        done = subprocess.run(
            words,
            capture_output=True,
            text=True,
            check=False,
            env=self.variables,
            cwd=self.folder,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def recorder(self, *options):
        return (SKEIN, "record", "--no-sample", "-o", self.trace, *options, "--")

    def record(self, command, *options):
        return self.output_of(*self.recorder(*options), *command)

    def sql(self, query):
        words = (SKEIN, "sql", self.trace, "--json", "-q", query)
        return json.loads(self.output_of(*words))

    def value(self, query):
        [row] = self.sql(query)
        [value] = row.values()
        return value

    def report(self):
        return json.loads(self.output_of(SKEIN, "report", self.trace, "--json"))

    def findings(self):
        """Those of sources, and not those about the machine."""
        findings = self.report()["findings"]
        return [each["detail"] for each in findings if "source" in each["kind"]]

    def requests(self):
        """By their callers' ids, with their preemptions and their weights in all steps."""
        rows = self.sql(
            """select *,
                (select count(*) from request_activities
                 where request_id = requests.id and name = 'PREEMPT_START') as preemptions,
                (select sum(weight) from batch_members
                 where request_id = requests.id) as weight
            from requests"""
        )
        by_id = {row["caller_id"]: row for row in rows}
        self.assertEqual(len(by_id), len(rows))
        return by_id

    def assert_shares_add_up(self, column):
        total = self.value(f"select sum({column}) from batches")
        self.assertGreater(total, 0)
        self.assertEqual(self.value(f"select sum({column}) from requests"), total)

    def assert_trace_lacks(self, text):
        self.output_of(SKEIN, "export", self.trace, "-o", "trace.json")
        self.assertNotIn(text, (self.folder / "trace.json").read_text())
