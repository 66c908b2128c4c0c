"""What scripts record through the package."""

import functools
import sys
import unittest
from typing import Any

import skein
from support import COMMAND, Case, rows

# The categories leave out what Skein adds by itself.
NESTING = """select z.name, p.name as parent from zones z left join zones p on p.id = z.parent_id
             where z.category = '' order by z.start_ns, z.depth"""
ASYNC = "select name, count(*), sum(unfinished) from async_zones group by 1 order by 1"

EVERYTHING = """
    @skein.zone
    def work(): return 7
    with skein.zone("outer", rows=3) as outer, skein.request("model") as request:
        outer.add(more=1)
        request.activity("QUEUE_START")
        with skein.batch("model", [request]):
            skein.link(outer.id, skein.mark("mark"))
        skein.counter("loss", 0.5)
        skein.message("text"), skein.frame(), skein.thread_name("trainer")
        skein.pause(), skein.resume()
        print(work(), skein.is_recording(), bool(request), skein.snapshot())
"""


class AboveOtherDecorators(Case):
    HELD = """select a.name, count(*) from async_zones a join marks m on m.name = a.name
              and m.time_ns between a.start_ns and a.start_ns + a.dur_ns group by 1 order by 1"""

    def test_a_context_manager_has_its_block_in_the_zone(self) -> None:
        trace = self.record("""
            import asyncio, contextlib
            @skein.zone
            @contextlib.contextmanager
            def guard():
                with contextlib.suppress(KeyError), skein.zone("inside"): yield 7
            @skein.zone
            @contextlib.asynccontextmanager
            async def session(): yield 8
            with guard() as value, skein.zone("block"):
                print(value)
                raise KeyError
            async def main():
                with guard():
                    await asyncio.sleep(0)
                    skein.mark("guard")
                async with session() as value:
                    print(value)
                    skein.mark("session")
            asyncio.run(main())
        """)
        self.assertEqual(self.printed, "7\n8\n")
        self.assertEqual(
            rows(trace, NESTING),
            [("guard", None), ("inside", "guard"), ("block", "inside")],
        )
        self.assertEqual(rows(trace, self.HELD), [("guard", 1), ("session", 1)])

    def test_what_a_plain_wrapper_hands_on_is_followed(self) -> None:
        trace = self.record("""
            import asyncio, functools
            def through(change):
                return lambda f: functools.wraps(f)(lambda: change(f()))
            @skein.zone
            @through(lambda same: same)
            async def fetch():
                await asyncio.sleep(0)
                skein.mark("fetch")
                return 1
            @skein.zone
            @through(lambda same: same)
            async def stream():
                skein.mark("stream")
                yield 2
            @skein.zone
            @through(lambda same: same)
            def items():
                with skein.zone("item"): pass
                yield 3
            @skein.zone
            @through(lambda primed: next(primed) or primed)
            def echo(): yield (yield)
            @skein.zone
            @through(asyncio.run)
            async def main():
                asyncio.create_task(fetch()).cancel()
                return [await fetch()] + [each async for each in stream()]
            print(*main(), *items(), echo().send(4))
        """)
        self.assertEqual(self.printed, "1 2 3 4\n")
        self.assertNotIn("never awaited", self.errors)
        self.assertEqual(rows(trace, self.HELD), [("fetch", 1), ("stream", 1)])
        self.assertLessEqual(
            {("item", "items"), ("fetch", "main")}, {*rows(trace, NESTING)}
        )

    def test_a_cache_keeps_its_methods(self) -> None:
        cached: Any = skein.zone(functools.lru_cache(abs))
        self.assertEqual((cached(-1), cached(-1), cached.cache_info().hits), (1, 1, 1))
        cached.cache_clear()
        self.assertEqual(cached.cache_info().currsize, 0)

    def test_a_property_is_refused_with_the_remedy(self) -> None:
        for kind in (property, functools.cached_property):
            with self.assertRaisesRegex(TypeError, f"below @{kind.__name__}"):
                skein.zone("name")(kind(abs))


class Zones(Case):
    def test_nest_and_have_their_lines(self) -> None:
        trace = self.record("""
            @skein.zone("step", kind="train")
            def step(number):
                with skein.zone(f"part {number}"):
                    if number == 1: raise ValueError
            with skein.zone("all"):
                step(0)
                try: step(1)
                except ValueError: pass
        """)
        found = rows(
            trace,
            "select name, depth, file, line from zones where category = '' order by start_ns, depth",
        )
        file = str(self.folder / "script.py")
        places = [
            ("all", 0, 6),
            ("step", 1, 2),
            ("part 0", 2, 4),
            ("step", 1, 2),
            ("part 1", 2, 4),
        ]
        self.assertEqual(
            found, [(name, depth, file, line) for name, depth, line in places]
        )

    def test_arguments_keep_their_types_and_cannot_fail(self) -> None:
        trace = self.record("""
            import fractions, pathlib
            class Broken:
                def __str__(self): raise RuntimeError
            class Index:
                def __index__(self): return 4
            with skein.zone("a\\0b", a=-3, b=2.5, c="é", d=True, e=None, f=2**70, g=Broken(),
                            h=Index(), i=fractions.Fraction(1, 4), j="\\udcff",
                            name=pathlib.Path("/x")) as zone:
                zone.add(late=1)
        """)
        self.assertEqual([name for name, _ in rows(trace, NESTING)], ["a\\x00b"])
        found = rows(
            trace,
            """select key, typeof(value), value from args where event_id in
            (select id from zones where category = '') order by key""",
        )
        expected = [
            ("a", "integer", "-3"),
            ("b", "real", "2.5"),
            ("c", "text", "é"),
            ("d", "integer", "1"),
            ("e", "text", "None"),
            ("f", "text", str(2**70)),
            ("g", "text", "<class '__main__.Broken'>"),
            ("h", "integer", "4"),
            ("i", "real", "0.25"),
            ("j", "text", "\\udcff"),
            ("late", "integer", "1"),
            ("name", "text", "/x"),
        ]
        self.assertEqual(found, expected)

    def test_one_object_serves_recursion_and_threads(self) -> None:
        trace = self.record("""
            import threading
            shared, barrier = skein.zone("shared"), threading.Barrier(3)
            def descend(depth):
                with shared:
                    barrier.wait()
                    if depth: descend(depth - 1)
                    barrier.wait()
            threads = [threading.Thread(target=descend, args=[9]) for _ in range(3)]
            for thread in threads: thread.start()
            for thread in threads: thread.join()
        """)
        query = "select count(*), max(depth) from zones where name = 'shared' group by thread"
        self.assertEqual(rows(trace, query), [(10, 9)] * 3)

    def test_more_places_and_names_than_the_cache_holds(self) -> None:
        trace = self.record("""
            import gc, sys
            def run(first):
                for i in range(first, first + 10000):
                    exec(compile(f"with skein.zone('z{i}', i=[]): pass", f"f{i}", "exec"))
                gc.collect()
                return sys.getallocatedblocks()
            filled = run(0)
            print(run(10000) - filled)
        """)
        query = "select count(*) from zones where file = 'f' || substr(name, 2) and line = 1"
        self.assertEqual(rows(trace, query), [(20000,)])
        self.assertLess(int(self.printed), 5000)

    def test_arguments_that_lead_back_to_their_zone_are_collected(self) -> None:
        code = """
            import gc, weakref
            class Owner: pass
            owner = Owner()
            owner.zone = skein.zone("z", owner=owner)
            watch = weakref.ref(owner)
            del owner
            gc.collect()
            print(watch())
        """
        self.assertEqual(self.output_of(sys.executable, self.script(code)), "None\n")

    def test_workers_record_their_own(self) -> None:
        trace = self.record("""
            import multiprocessing, pickle
            @skein.zone
            def work():
                with pickle.loads(pickle.dumps(skein.zone("copy", a=1))): pass
            if __name__ == "__main__":
                with skein.zone("parent"):
                    for method in ("fork", "spawn"):
                        worker = multiprocessing.get_context(method).Process(target=work)
                        worker.start()
                        worker.join()
        """)
        query = """select name, count(distinct process) from zones where category = ''
                   group by 1 order by 1"""
        self.assertEqual(rows(trace, query), [("copy", 2), ("parent", 1), ("work", 2)])


class Suspension(Case):
    def test_a_generator_has_a_zone_for_each_stretch(self) -> None:
        trace = self.record("""
            import inspect, weakref
            class Item: pass
            @skein.zone("make")
            def make():
                try: print((yield Item()))
                except KeyError: yield "caught"
                try: yield
                finally: print("closed")
                return
            @skein.zone("short")
            def short():
                return (yield)
            items = make()
            with skein.zone("first"): print(weakref.ref(next(items))())
            with skein.zone("second"): print(items.throw(KeyError()))
            with skein.zone("third"): next(items), items.close()
            items = short()
            next(items)
            try: items.send(5)
            except StopIteration as end: print(end.value, inspect.isgeneratorfunction(short))
        """)
        self.assertEqual(self.printed, "None\ncaught\nclosed\n5 True\n")
        parents = [parent for name, parent in rows(trace, NESTING) if name == "make"]
        self.assertEqual(parents, ["first", "second", "third", "third"])

    def test_only_zones_around_an_await_or_a_yield_are_async(self) -> None:
        trace = self.record("""
            import asyncio, contextlib
            @contextlib.contextmanager
            def managed(name):
                with skein.zone(name): yield
            class Wrapped:
                def __init__(self, name): self.zone = skein.zone(name)
                def __enter__(self):
                    with skein.zone("set-up"): pass
                    self.zone.__enter__()
                def __exit__(self, *details): self.zone.__exit__(*details)
            shared = skein.zone("async shared")
            async def task():
                with skein.zone("async outer") as outer:
                    with skein.zone("nested before"): pass
                    try:
                        with contextlib.nullcontext(): await asyncio.sleep(0)
                    finally: outer.add(late=1)
                with skein.zone("nested after"): pass
                with managed("nested managed"), Wrapped("nested wrapped"): pass
                with managed("async managed"), Wrapped("async wrapped"), shared:
                    await asyncio.sleep(0)
                with skein.zone("async in handler"):
                    try: raise KeyError
                    except KeyError: await asyncio.sleep(0)
                with contextlib.ExitStack() as stack:
                    stack.enter_context(skein.zone("async stacked"))
                    await asyncio.sleep(0)
            async def main(): await asyncio.gather(task(), task())
            asyncio.run(main())
            def items():
                with skein.zone("async generator"): yield
                with skein.zone("nested generator"): pass
            list(zip(items(), items(), strict=True))
            for _ in range(2):
                with managed("nested plain"), contextlib.ExitStack() as stack:
                    stack.enter_context(skein.zone("nested stacked"))
        """)
        kinds = [
            "generator",
            "in handler",
            "managed",
            "outer",
            "shared",
            "stacked",
            "wrapped",
        ]
        self.assertEqual(
            rows(trace, ASYNC), [(f"async {kind}", 2, 0) for kind in kinds]
        )
        kinds = [
            "after",
            "before",
            "generator",
            "managed",
            "plain",
            "stacked",
            "wrapped",
        ]
        names = sorted(name for name, _ in rows(trace, NESTING) if name != "set-up")
        self.assertEqual(names, [f"nested {kind}" for kind in kinds for _ in range(2)])
        self.assertEqual(
            rows(trace, "select count(*) from args where key = 'late'"), [(2,)]
        )

    def test_coroutines_keep_their_kind_and_their_results(self) -> None:
        trace = self.record("""
            import asyncio, inspect
            @skein.zone("fetch")
            async def fetch(number):
                await asyncio.sleep(0)
                return number
            @skein.zone("stream")
            async def stream():
                try:
                    for number in range(2): yield await fetch(number)
                finally:
                    await asyncio.sleep(0)
                    print("closed")
            async def main():
                print(await asyncio.gather(fetch(1), fetch(2)), [n async for n in stream()])
                global abandoned
                abandoned = stream()
                await anext(abandoned)
            asyncio.run(main())
            print(inspect.iscoroutinefunction(fetch), inspect.isasyncgenfunction(stream))
        """)
        self.assertEqual(self.printed, "closed\n[1, 2] [0, 1]\nclosed\nTrue True\n")
        self.assertEqual(rows(trace, ASYNC), [("fetch", 5, 0), ("stream", 5, 0)])

    def test_an_async_zone_ends_on_another_thread(self) -> None:
        trace = self.record("""
            import threading
            threading.Thread(target=skein.async_zone("in queue", job=1).begin().end).start()
        """)
        self.assertEqual(rows(trace, ASYNC), [("in queue", 1, 0)])


class Events(Case):
    def test_all_are_recorded(self) -> None:
        trace = self.record(EVERYTHING)
        self.assertEqual(self.printed, "7 True True True\n")
        marks = [("mark", "mark"), ("message", "text"), ("frame", "frame")]
        self.assertEqual(rows(trace, "select kind, name from marks order by id"), marks)
        self.assertEqual(
            rows(trace, "select value from counters where name = 'loss'"), [(0.5,)]
        )
        linked = "select z.name from links join zones z on z.id = from_id join marks m on m.id = to_id"
        self.assertEqual(rows(trace, linked), [("outer",)])
        self.assertIn(("trainer",), rows(trace, "select name from threads"))
        self.assertIn(
            ("work", None),
            rows(skein.open("trace.1.skein"), "select name, null from zones"),
        )

    def test_outside_a_recording_they_do_nothing(self) -> None:
        code = """
            import os, sys
            class Loud:
                def __str__(self): sys.exit("converted")
                __float__ = __str__
            with skein.zone("z", value=Loud()): skein.counter("c", Loud())
            print(len(os.listdir("/proc/self/task")), "skein._traces" in sys.modules)"""
        printed = self.output_of(sys.executable, self.script(code))
        printed += self.output_of(sys.executable, self.script(EVERYTHING))
        self.assertEqual(printed, "1 False\n7 False False False\n")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["script.py"])

    def test_mistakes_are_refused_without_a_recording_too(self) -> None:
        mistakes = [
            "zone()",
            "zone(3)",
            "zone('a', 1)",
            "zone('a')(int)",
            "mark(b'x')",
            "Zone()",
        ]
        for mistake in [
            *mistakes,
            "counter('c', 'text')",
            "zone('a').add(1)",
            "link('a', 1)",
        ]:
            with self.subTest(mistake), self.assertRaises(TypeError):
                eval("skein." + mistake)

    def test_a_counter_that_is_no_number_does_not_end_the_program(self) -> None:
        script = self.script("\nskein.counter('odd', 1j)\nprint('on')")
        self.assertEqual(
            self.output_of(COMMAND, "record", "--", sys.executable, script), "on\n"
        )
        self.assertIn("'odd'", self.errors)

    def test_a_pause_leaves_zones_out(self) -> None:
        trace = self.record("""
            with skein.zone("around"):
                skein.pause()
                with skein.zone("paused"): pass
                skein.resume()
                with skein.zone("after"): pass
        """)
        self.assertEqual(rows(trace, NESTING), [("around", None), ("after", "around")])

    def test_a_program_records_itself(self) -> None:
        code = """
            @skein.zone("early")
            def early(): pass
            for name in ("one.skein", "two.skein"):
                with skein.zone("before"):
                    skein.start(name)
                    early()
                try: skein.start(name)
                except skein.Error as error: print(error)
                skein.stop()
        """
        printed = self.output_of(sys.executable, self.script(code))
        self.assertEqual(printed.count("being recorded already"), 2)
        for name in ("one.skein", "two.skein"):
            self.assertEqual(
                rows(skein.open(name, strict=True), NESTING), [("early", None)]
            )


class Requests(Case):
    def test_count_tokens_and_take_their_share_of_cpu_time(self) -> None:
        trace = self.record("""
            with skein.request("llm", caller_id="far") as far, skein.request("llm") as near:
                far.prompt(30, cached=10)
                with skein.cpu_batch("llm", [("far", 3), near]):
                    sum(range(1_000_000))
                far.tokens()
                far.tokens(2)
        """)
        query = (
            "select prompt_tokens, cached_tokens, output_tokens, cpu_ns from requests"
        )
        far, near = rows(trace, query + " order by number")
        self.assertEqual((far[:3], near[:3]), ((30, 10, 3), (None, None, None)))
        self.assertGreater(near[3], 0)
        self.assertAlmostEqual(far[3], 3 * near[3], delta=3)

    def test_have_activities_children_and_batches(self) -> None:
        trace = self.record("""
            import asyncio, time
            header = "00-" + "ab" * 16 + "-" + "cd" * 8 + "-01"
            with skein.request("llm", 2, caller_id="first", traceparent=header) as first:
                print(first.id, first.traceparent[:35] == header[:35])
                first.activity("QUEUE_START")
                with first.child("draft") as child, skein.batch("llm", [(first, 5), child]):
                    first.activity("DECODE_START", time.monotonic_ns())
            first.end()
            try:
                with skein.request("dropped"): raise asyncio.CancelledError
            except asyncio.CancelledError: pass
        """)
        self.assertEqual(self.printed, "1 True\n")
        found = rows(
            trace,
            "select model, version, caller_id, cancelled from requests order by 1",
        )
        self.assertEqual(
            found,
            [("draft", 1, "first", 0), ("dropped", 1, None, 1), ("llm", 2, "first", 0)],
        )
        query = """select a.name from request_activities a join requests r on r.id = a.request_id
                   where model = 'llm' order by time_ns"""
        names = [name for (name,) in rows(trace, query)]
        self.assertEqual(
            names, ["REQUEST_START", "QUEUE_START", "DECODE_START", "REQUEST_END"]
        )
        self.assertEqual(
            rows(trace, "select weight from batch_members order by 1"), [(1,), (5,)]
        )
        self.assertIn(("batch",), rows(trace, "select name from zones"))

    def test_are_sampled(self) -> None:
        code = """
            requests = [skein.request("llm") for _ in range(6)]
            print(sum(map(bool, requests)))
            with skein.batch("llm", requests): pass
            for request in requests: request.end()
        """
        trace = self.record(code, "--requests", "rate=3")
        self.assertEqual(self.printed, "2\n")
        self.assertEqual(rows(trace, "select count(*) from requests"), [(2,)])


if __name__ == "__main__":
    unittest.main()
