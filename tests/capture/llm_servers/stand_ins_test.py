"""The adapters for vLLM and SGLang, on stand-ins that keep their own counts."""

import json
import os
import sys
import unittest
from pathlib import Path

from recording import BUILD, HERE, SKEIN, Case

STAND_INS = HERE / "stand_ins"
RANKS = 2


class OfBoth:
    def command(self, *options):
        return (sys.executable, STAND_INS / f"serve_{self.source}.py", *options)

    def serve(self, *options):
        """Fails unless the trace has the server's own counts."""
        command = self.command(*options)
        ledger = json.loads(self.record(command, "--require", self.source))
        requests = self.requests()
        for counts in ledger.values():
            counts["weight"] = counts["weight"] * RANKS or None
        self.assertEqual(
            {
                name: {key: request[key] for key in ledger[name]}
                for name, request in requests.items()
            },
            ledger,
        )
        self.assertEqual({each["unfinished"] for each in requests.values()}, {0})
        self.assertEqual({each["model"] for each in requests.values()}, {"tiny"})
        self.assertEqual(self.findings(), [])
        return requests

    def assert_is_left_alone(self, *parts_of_finding):
        self.assertEqual(self.record(self.command()), self.output_of(*self.command()))
        [finding] = self.findings()
        for part in (*parts_of_finding, f"--without {self.source}"):
            self.assertIn(part, finding)

    def test_shares_out_cpu_time(self):
        requests = self.serve()
        self.assert_shares_add_up("cpu_ns")
        self.assertEqual(requests["cached"]["cached_tokens"], 32)
        self.assertEqual(requests["preempted"]["preemptions"], 1)
        self.assertGreater(requests["preempted"]["preempted_ns"], 0)
        self.assertEqual(requests["aborted"]["cancelled"], 1)
        self.assertIsNone(requests["aborted in the queue"]["compute_ns"])
        self.assertGreater(requests["plain"]["held_up_ns"], 0)
        # Which of these took longest depends on the machine's load.
        later = ("cached", "chunked", "preempted", "late")
        self.assertIn(
            requests["plain"]["held_by"], [requests[name]["number"] for name in later]
        )

    def test_shares_out_gpu_time_of_overlapped_steps_with_drafts(self):
        needs = ("/etc/OpenCL/vendors/pocl.icd", BUILD / "lib/skein/libskein-opencl.so")
        if "CI" not in os.environ and not all(Path(each).exists() for each in needs):
            self.skipTest("it needs PoCL")
        self.serve("--device", "cuda", "--overlap", "--drafts", "3")
        self.assert_shares_add_up("gpu_ns")
        # A step has one operation for the model, and one for sampling.
        self.assertEqual(
            self.value("select count(*) from gpu_ops"),
            2 * self.value("select count(*) from batches"),
        )
        self.assertEqual(
            self.value("select count(*) from gpu_ops where batch_id is null"), 0
        )
        self.assertEqual(self.value("select sum(cpu_ns) from requests"), 0)

    def test_serves_the_oldest_release(self):
        self.variables["STAND_IN_VERSION"] = self.oldest
        self.serve("--drafts", "3")

    def test_follows_the_sampling(self):
        self.record(self.command(), "--requests", "rate=2")
        self.assertEqual(len(self.requests()), 4)
        self.assertLess(
            self.value("select sum(cpu_ns) from requests"),
            self.value("select sum(cpu_ns) from batches"),
        )

    def test_leaves_unknown_releases_alone(self):
        for version in ("0.4.2", "1.0.0"):
            self.variables["STAND_IN_VERSION"] = version
            self.assert_is_left_alone(version, "unknown")
            self.assertEqual(self.requests(), {})

    def test_is_left_out_on_request(self):
        self.record(self.command(), "--without", self.source)
        self.assertEqual(self.requests(), {})
        self.assertEqual(self.value("select count(*) from batches"), 0)


class Vllm(OfBoth, Case):
    source = "vllm"
    oldest = "0.10.1"

    def test_takes_a_stop_string_for_no_abort(self):
        stopped = self.serve("--stop-string")["stopped"]
        self.assertEqual(stopped["cancelled"], 0)
        # It reached the front end 50 ms before the engine.
        self.assertGreater(stopped["dur_ns"] - stopped["compute_ns"], 40e6)

    def test_keeps_its_own_error_from_the_server(self):
        self.variables["STAND_IN_FAULT"] = "result"
        self.assert_is_left_alone("Scheduler._update_request_with_output", "ValueError")
        self.assertNotIn("secret", self.findings()[0])
        self.assertEqual(self.requests()["plain"]["unfinished"], 1)


class Sglang(OfBoth, Case):
    source = "sglang"
    oldest = "0.5.9"

    def test_leaves_an_unknown_shape_alone(self):
        self.variables["STAND_IN_FAULT"] = "method"
        self.assert_is_left_alone("run_batch")
        self.assertEqual(self.requests(), {})


class Adapters(Case):
    def python(self, script):
        self.variables["PYTHONPATH"] = str(STAND_INS)
        return self.record((sys.executable, "-c", script))

    def test_are_tried_by_the_doctor(self):
        self.variables.update(PYTHONPATH=str(STAND_INS), STAND_IN_VERSION="0.9.0")
        sources = json.loads(self.output_of(SKEIN, "doctor", "--json"))["sources"]
        by_name = {each["name"]: each for each in sources}
        self.assertTrue(by_name["sglang"]["works"])
        self.assertEqual(by_name["sglang"]["tested_on"], "a stand-in")
        self.assertFalse(by_name["vllm"]["works"])
        self.assertIn("vLLM 0.9.0", by_name["vllm"]["remedy"])

    def test_load_nothing_into_other_programs(self):
        printed = self.python(
            "import sys, json, vllm, sglang\n"
            "print([name for name in sys.modules if 'skein' in name])\n"
            "print('libskein-serving' in open('/proc/self/maps').read())"
        )
        self.assertEqual(printed, "['_skein_imports']\nFalse\n")

    def test_say_nothing_of_an_old_transformers_until_it_serves(self):
        package = self.folder / "transformers"
        (package / "generation/continuous_batching").mkdir(parents=True)
        (package / "__init__.py").write_text("__version__ = '4.57.0'")
        (package / "generation/continuous_batching/continuous_api.py").write_text(
            "class ContinuousBatchingManager:\n  def start(self): print('started')"
        )
        script = (
            "from transformers.generation.continuous_batching.continuous_api import *\n"
        )
        self.python(script)
        self.assertEqual(self.findings(), [])
        printed = self.python(script + "ContinuousBatchingManager().start()")
        self.assertEqual(printed, "started\n")
        [finding] = self.findings()
        self.assertIn("transformers 4.57.0", finding)

    def test_forget_the_oldest_of_too_many_requests(self):
        printed = self.python(
            "import vllm.v1.core.sched.scheduler, _skein_requests, _skein_vllm\n"
            "_skein_requests._MOST_REQUESTS = 10\n"
            "engine = _skein_vllm.adapter.engine('tiny', True, True)\n"
            "for number in range(25): engine.arrive(str(number), 1)\n"
            "print(len(engine.requests), next(iter(engine.requests)))"
        )
        self.assertEqual(printed, "10 15\n")
        [finding] = self.findings()
        self.assertIn("the oldest lack their ends", finding)


if __name__ == "__main__":
    unittest.main()
