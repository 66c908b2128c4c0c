"""A real llama-server under `skein record`, judged by what it says of itself."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from llama_server import PROGRAM, Server, text_of, write_model

SKEIN = Path(os.environ["SKEIN_BUILD"]) / "bin/skein"
LAVAPIPE = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
ON_THE_CPU = ["--device", "none", "--threads", "1", "--ctx-size", "8192"]


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="skein test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.model = self.folder / "model.gguf"
        self.trace = self.folder / "server.skein"
        write_model(self.model, width=256, layers=4)

    def alone(self, *options):
        return Server(self.model, options, self.folder / "alone.log")

    def recorded(self, *options, variables=()):
        wrapper = ["env", *variables, SKEIN, "record", "-o", self.trace, "--"]
        return Server(self.model, options, self.folder / "recorded.log", wrapper)

    def skein(self, command, *words):
        command = [SKEIN, command, self.trace, "--no-cache", *words]
        return subprocess.run(
            command, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def report(self):
        return json.loads(self.skein("report", "--json"))

    def rows(self, query):
        return json.loads(self.skein("sql", "--json", "-q", query))

    def requests(self):
        return self.rows("select * from requests order by prompt_tokens, start_ns")

    def assert_counts(self, requests, answers):
        self.assertEqual(
            [
                (r["prompt_tokens"], r["cached_tokens"], r["output_tokens"])
                for r in requests
            ],
            [
                (a["tokens_evaluated"], a["timings"]["cache_n"], a["tokens_predicted"])
                for a in answers
            ],
        )

    def assert_like_the_server(self, answers):
        """They are in order of the length of their prompts."""
        requests = self.requests()
        self.assert_counts(requests, answers)
        for request, answer in zip(requests, answers, strict=True):
            for ours, theirs in (
                ("prefill_ns", "prompt_ms"),
                ("decode_ns", "predicted_ms"),
            ):
                expected = answer["timings"][theirs]
                self.assertAlmostEqual(
                    request[ours] / 1e6, expected, delta=expected / 20
                )
            self.assertEqual((request["model"], request["unfinished"]), ("tiny", 0))
            self.assertIsNotNone(request["queue_ns"])


class OnTheCpu(Case):
    def test_has_every_request_of_concurrent_clients(self):
        jobs = [(text_of(400 + 7 * n, n), 30 + n) for n in range(9)]
        with self.recorded(*ON_THE_CPU, "--parallel", "3") as server:
            answers = server.complete_all(jobs, clients=6)
        self.assert_like_the_server(answers)

        # Half of the clients found no free slot.
        queued = sorted(request["queue_ns"] for request in self.requests())
        shortest = min(answer["timings"]["predicted_ms"] for answer in answers)
        self.assertGreater(queued[-3] / 1e6, shortest)
        report = self.report()
        self.assertEqual(report["batches"][0]["sizes"][-1]["size"], 3)
        shares = sum(request["cpu_ns"] for request in self.requests())
        self.assertEqual(shares, report["cpu_shares"]["busy_ns"])
        steps = self.rows("select sum(dur_ns) as ns from zones where name = 'batch'")
        self.assertGreater(shares, steps[0]["ns"] / 4)
        self.assertNotIn("libskein", server.log.read_text())

    def test_leaves_the_answers_as_they_are_and_out_of_the_trace(self):
        jobs = [(text_of(60 + n, n), 40) for n in range(3)]
        with self.alone(*ON_THE_CPU) as server:
            expected = [
                each["content"] for each in server.complete_all(jobs, clients=1)
            ]
        with self.recorded(*ON_THE_CPU) as server:
            answers = [each["content"] for each in server.complete_all(jobs, clients=1)]
        self.assertEqual(answers, expected)
        self.assertEqual(len(set(answers)), len(jobs))
        self.skein("export", "-o", self.folder / "all.json")
        self.skein("export", "--format", "otlp", "-o", self.folder / "spans.json")
        exported = "".join(path.read_text() for path in self.folder.glob("*.json"))
        for secret in answers + [prompt for prompt, _ in jobs]:
            self.assertNotIn(secret[:12], exported)

    def test_names_a_long_prompt_as_the_cause_of_a_stall(self):
        are_streaming = threading.Barrier(4)

        def stream(seed):
            return server.complete(
                text_of(20, seed), 400, lambda made: made == 10 and are_streaming.wait()
            )

        with (
            self.recorded(*ON_THE_CPU, "--parallel", "4") as server,
            ThreadPoolExecutor(3) as pool,
        ):
            streams = pool.map(stream, range(3))
            are_streaming.wait()
            planted = server.complete(text_of(1500, 9), 1)
            list(streams)
        *victims, culprit = self.requests()
        self.assertEqual([each["held_by"] for each in victims], [culprit["number"]] * 3)
        cause = self.report()["diagnosis"][0]
        self.assertEqual(cause["cause"], "prefill_stall")
        self.assertEqual(cause["subject"], f"request {culprit['number']}")
        prefill = planted["timings"]["prompt_ms"]
        self.assertAlmostEqual(cause["time_ns"] / 1e6, prefill, delta=prefill / 5)
        story = " ".join(
            self.skein("report", "--request", str(victims[0]["number"])).split()
        )
        self.assertIn(
            f"the prompt of request {culprit['number']} (1,502 tokens)", story
        )

    def test_counts_cached_chunked_and_guessed_tokens(self):
        text = text_of(300, 1)
        options = [
            "--parallel",
            "1",
            "--batch-size",
            "64",
            "--spec-type",
            "ngram-simple",
        ]
        options += [
            "--spec-ngram-simple-size-n",
            "2",
            "--spec-ngram-simple-size-m",
            "4",
        ]
        with self.recorded(*ON_THE_CPU, *options) as server:
            first = server.complete(text, 120)
            again = server.complete(text, 1)
            longer = server.complete(text + first["content"] + text[:50], 60)
        self.assertGreater(first["timings"]["draft_n_accepted"], 0)
        self.assertGreater(longer["timings"]["cache_n"], 300)
        self.assert_counts(self.requests(), [first, again, longer])

    def test_gives_each_of_several_answers_a_request(self):
        with self.recorded(*ON_THE_CPU, "--parallel", "3") as server:
            body = {
                "prompt": text_of(50, 1),
                "n_predict": 7,
                "n_cmpl": 3,
                "temperature": 0,
            }
            answers = server.post("/completion", body)
        self.assertEqual(
            [
                (each["prompt_tokens"], each["output_tokens"])
                for each in self.requests()
            ],
            [(each["tokens_evaluated"], each["tokens_predicted"]) for each in answers],
        )

    def test_has_a_refused_prompt_but_no_text_that_was_only_tokenized(self):
        text = text_of(50, 1)
        with self.recorded(*ON_THE_CPU, "--parallel", "4") as server:
            server.post("/tokenize", {"content": text, "add_special": True})
            refusal = server.post("/completion", {"prompt": text_of(9000, 2)})
            answer = server.complete(text, 5, stop=["never"])
        served, refused = self.requests()
        self.assert_counts([served], [answer])
        self.assertEqual(
            (refused["prompt_tokens"], refused["cancelled"]),
            (refusal["error"]["n_prompt_tokens"], 1),
        )

    def test_has_those_that_were_queued_at_a_kill(self):
        with self.recorded(*ON_THE_CPU, "--parallel", "1") as server:
            body = {"prompt": text_of(20, 1), "n_predict": 4000, "stream": True}
            clients = [server.send("/completion", body) for _ in range(3)]
            while len(self.requests()) < len(clients):
                time.sleep(0.1)
            os.kill(self.requests()[0]["process"], signal.SIGKILL)
            server.process.wait()
        for client in clients:
            client.close()
        self.assertEqual([each["unfinished"] for each in self.requests()], [1] * 3)

    def test_invents_no_queue_for_a_prompt_that_was_tokenized_earlier(self):
        with self.recorded(*ON_THE_CPU) as server:
            body = {"content": text_of(50, 1), "add_special": True}
            tokens = server.post("/tokenize", body)["tokens"]
            time.sleep(0.6)
            answer = server.complete(tokens, 5)
        (request,) = self.requests()
        self.assert_counts([request], [answer])
        self.assertIsNone(request["queue_ns"])


class OnVulkan(Case):
    def test_shares_add_up_to_the_busy_time(self):
        write_model(self.model, width=64, layers=1)
        variables = [f"VK_ICD_FILENAMES={LAVAPIPE}", "GGML_VK_VISIBLE_DEVICES=0"]
        options = ["--n-gpu-layers", "99", "--parallel", "2", "--ctx-size", "512"]
        jobs = [(text_of(40 + n, n), 12 + n) for n in range(4)]
        with self.recorded(
            *options, "--cache-ram", "0", "--flash-attn", "off", variables=variables
        ) as server:
            answers = server.complete_all(jobs, clients=3)
        self.assert_like_the_server(answers)
        report = self.report()
        shares = [request["gpu_ns"] for request in self.requests()]
        self.assertGreater(min(shares), 0)
        unattributed = report["gpu_shares"]["unattributed_ns"]
        self.assertEqual(sum(shares) + unattributed, report["devices"][0]["busy_ns"])
        # Only the loading of the model and its warm-up are outside the steps.
        outside = self.rows("""select count(*) as n from gpu_ops where batch_id is null
                               and start_ns > (select min(start_ns) from batches)""")
        self.assertEqual(outside, [{"n": 0}])


if __name__ == "__main__":
    if not PROGRAM.exists() or LAVAPIPE is None:
        print("It needs lavapipe, and llama.cpp from conda-forge in SKEIN_LLAMA")
        sys.exit(1 if os.environ.get("CI") else 77)
    unittest.main()
