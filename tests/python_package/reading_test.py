"""skein.open(), without any other library."""

import gc
import html.parser
import json
import os
import signal
import sys
import unittest
from pathlib import Path

import skein
from support import COMMAND, Case, rows

STEPS = """
    for name in ("load", "train"):
        with skein.zone(name), skein.zone("inner"): skein.counter("loss", 0.5)
"""
MANY = """
    for _ in range(200_000):
        with skein.zone("many"): pass
"""


def children() -> list[int]:
    """With those that have ended, and that nobody has waited for."""
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"PPid:\t{os.getpid()}\n".encode() in status.read_bytes():
                found.append(int(status.parent.name))
        except OSError:
            continue
    return found


class Markup(html.parser.HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.text = ""
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.tags.add(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


class Reading(Case):
    def test_every_table_equals_that_of_the_command(self) -> None:
        trace = self.record(STEPS)
        self.assertLessEqual({"zones", "gpu_ops", "stacks"}, set(trace.tables))
        for name in trace.tables:
            query = f"select * from {name}"
            expected = json.loads(
                self.output_of(COMMAND, "sql", "--json", "-q", query, *trace.paths)
            )
            self.assertEqual(list(trace.table(name).rows()), expected, name)
            self.assertEqual(list(trace.sql(query).rows()), expected, name)

    def test_a_column_of_a_query_has_the_type_that_holds_all_its_cells(self) -> None:
        query = """create temp table t as
                   with recursive n(i) as (select 1 union all select i + 1 from n limit 40000)
                   select i from n;
                   select 1;
                   select i, iif(i < 40000, i, 0.5), iif(i < 40000, i, 'x'), null,
                          iif(i = 1, null, cast(x'ff' as text)) from t"""
        found = rows(self.record(STEPS), query)
        self.assertEqual(len(found), 40000)
        self.assertEqual(repr(found[0]), "(1, 1.0, '1', None, None)")
        self.assertEqual(found[-1], (40000, 0.5, "x", None, "\\xff"))

    def test_takes_other_formats_several_files_and_cuts(self) -> None:
        self.record(STEPS, name="-one.skein")
        self.record(STEPS, name="two.skein")
        self.output_of(COMMAND, "export", "two.skein", "-o", "two.json.gz")
        count = "select count(*) from zones where name = 'inner'"
        both = skein.open([Path("-one.skein"), "two.json.gz"], cache=False)
        within = skein.open("two.skein", within="load")
        early = skein.open("two.skein", start=0, end=1e-9)
        os.chdir("/")
        self.assertEqual(
            [rows(each, count) for each in (both, within, early)],
            [[(4,)], [(1,)], [(0,)]],
        )

    def test_the_report_is_that_of_the_command(self) -> None:
        report = self.record(STEPS).report("zones", name="load")
        words = ("report", "--section=zones", "--name=load", "trace.skein")
        self.assertEqual(report, json.loads(self.output_of(COMMAND, *words, "--json")))
        self.assertEqual(str(report), self.output_of(COMMAND, *words))
        self.assertEqual([row["name"] for row in report["zones"]], ["load"])

    def test_in_a_notebook_names_stay_text(self) -> None:
        name = "</pre><script>a()</script>&lt;"
        trace = self.record(f"\nwith skein.zone({name!r}): pass")
        for shown in (
            trace,
            trace.report(),
            trace.sql(f"select name as '{name}' from zones"),
        ):
            page = Markup(shown._repr_html_())
            self.assertIn(name, page.text)
            self.assertLessEqual(
                page.tags, {"pre", "table", "tr", "th", "td", "code", "p"}
            )

    def test_mistakes_have_remedies(self) -> None:
        trace = self.record(STEPS)
        mistakes = {
            "skein.open()": "no trace was named",
            "skein.open('missing.skein')": "missing.skein",
            "skein.open('script.py')": "script.py",
            "skein.open('trace.skein', end='soon')": "like 250ms",
            "trace.table('zone')": "there are zones, ",
            "trace.table('zones', ['nam'])": "no column 'nam'",
            "trace.sql('selec')": "syntax error",
            "trace.sql('')": "no result",
            "trace.sql('select 1 as a, 2 as a').rows()": "rename one",
            "trace.report('zone')": "it takes ",
        }
        for mistake, words in mistakes.items():
            with self.subTest(mistake), self.assertRaisesRegex(skein.Error, words):
                eval(mistake, {"skein": skein, "trace": trace})

    def test_a_replaced_trace_is_not_taken_for_the_old_one(self) -> None:
        trace = self.record(STEPS)
        zones, result = trace.table("zones"), trace.sql("select 1 as one")
        self.record(STEPS)
        with self.assertRaisesRegex(skein.Error, "has changed"):
            list(zones.rows())
        self.assertEqual(list(result.rows()), [{"one": 1}])

    def test_what_is_missing_is_told(self) -> None:
        self.record(MANY)
        os.truncate("trace.skein", os.path.getsize("trace.skein") - 10)
        with self.assertWarns(skein.FindingWarning):
            skein.open("trace.skein").table("zones")
        with self.assertRaisesRegex(skein.Error, "strict fails"):
            skein.open("trace.skein", strict=True).table("zones")

    def test_a_program_reads_its_own_live_trace(self) -> None:
        code = """
            skein.start("own.skein")
            trace = skein.open("own.skein")
            for _ in range(2):
                skein.mark("seen")
                print(len(list(trace.table("marks").rows())))
            skein.stop()
        """
        self.assertEqual(self.output_of(sys.executable, self.script(code)), "1\n2\n")

    def test_a_flight_recording_may_be_trimmed_between_two_calls(self) -> None:
        code = """
            import os, time
            skein.start("own.skein", "--last 200ms")
            trace = skein.open("own.skein")
            first = os.stat("own.skein").st_ino
            while os.stat("own.skein").st_ino == first:
                for n in range(1000): skein.mark("seen", noise=os.urandom(40).hex())
                time.sleep(0.01)
            print(len(list(trace.sql("select 1 from trace").rows())))
            skein.stop()
        """
        self.assertEqual(self.output_of(sys.executable, self.script(code)), "1\n")

    def test_a_stream_that_is_dropped_leaves_nothing_behind(self) -> None:
        trace = self.record(MANY)
        before = os.listdir("/proc/self/fd")
        for table in (trace.table("zones"), trace.sql("select * from zones")):
            table.__arrow_c_stream__()
            next(table.rows())
        del table
        gc.collect()
        self.assertEqual((os.listdir("/proc/self/fd"), children()), (before, []))

    def test_a_stream_that_is_cut_short_is_an_error(self) -> None:
        remaining = self.record(MANY).table("zones").rows()
        next(remaining)
        (command,) = children()
        os.kill(command, signal.SIGKILL)
        with self.assertRaisesRegex(skein.Error, "before the last row"):
            sum(1 for _ in remaining)


if __name__ == "__main__":
    unittest.main()
