"""The adapter for transformers, on the real one. scripts/test-transformers runs this."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import unittest
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from recording import HERE, SKEIN, Case

PROGRAMS = Path(sys.executable).parent


def tiny_server(*words):
    return (sys.executable, HERE / "tiny_server.py", *words)


class Transformers(Case):
    def setUp(self):
        super().setUp()
        self.variables.update(HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1")

    def serve(self, scenario):
        """Fails unless the trace has the server's own counts."""
        printed = self.record(tiny_server(scenario), "--require", "transformers")
        accounts, requests = json.loads(printed), self.requests()
        self.assertEqual(set(requests), set(accounts))
        for name, request in requests.items():
            self.assertEqual(request["prompt_tokens"], accounts[name]["prompt_tokens"])
            self.assertEqual(request["cancelled"], name == "cancelled")
            self.assertEqual(request["unfinished"], 0)
            if name != "cancelled":
                self.assertEqual(
                    request["output_tokens"], len(accounts[name]["answer"])
                )
        self.assert_shares_add_up("cpu_ns")
        self.assertEqual(self.findings(), [])
        return accounts, requests

    def test_agrees_with_the_server_under_concurrent_clients(self):
        accounts, requests = self.serve("clients")
        alone = json.loads(self.output_of(*tiny_server("clients")))
        del requests["cancelled"]
        for name, request in requests.items():
            self.assertEqual(accounts[name]["answer"], alone[name]["answer"])
            for phase in ("prefill_ns", "decode_ns"):
                own = accounts[name][phase]
                self.assertAlmostEqual(request[phase], own, delta=0.05 * own, msg=name)
            computed = request["prompt_tokens"] - request["cached_tokens"]
            self.assertEqual(request["weight"], computed + request["output_tokens"] - 1)
        self.assertEqual(requests["first"]["cached_tokens"], 0)
        self.assertEqual(requests["again"]["cached_tokens"], 96)

    def test_sees_preemption(self):
        _, requests = self.serve("crowded")
        preempted = [each for each in requests.values() if each["preemptions"] > 0]
        self.assertNotEqual(preempted, [])
        for request in preempted:
            self.assertGreater(request["preempted_ns"], 0)

    def test_has_a_request_for_each_sequence(self):
        _, requests = self.serve("forked")
        self.assertEqual(len(requests), 3)

    def test_cancels_a_request_that_fails(self):
        printed = self.record(tiny_server("broken"))
        self.assertIn("not callable", json.loads(printed)["failed"])
        [request] = self.requests().values()
        self.assertEqual((request["cancelled"], request["unfinished"]), (1, 0))
        self.assertEqual(self.findings(), [])

    def test_charges_the_steps_of_every_rank(self):
        self.output_of(*tiny_server("save", "tiny"))
        self.variables["GLOO_SOCKET_IFNAME"] = "lo"
        torchrun = (
            f"--nproc-per-node 2 --master-addr 127.0.0.1 --master-port {free_port()}"
        )
        command = (PROGRAMS / "torchrun", *torchrun.split(), HERE / "tiny_server.py")
        accounts = json.loads(self.record((*command, "parallel")))
        self.assertEqual(
            {name: each["weight"] for name, each in self.requests().items()},
            dict.fromkeys(accounts, 2 * (50 + 10 - 1)),
        )
        self.assert_shares_add_up("cpu_ns")

    def test_names_a_long_prompt_as_the_cause_of_a_stall(self):
        _, requests = self.serve("planted")
        planted = requests.pop("planted")["number"]
        self.assertEqual({each["held_by"] for each in requests.values()}, {planted})
        causes = {each["cause"]: each for each in self.report()["diagnosis"]}
        self.assertIn("prefill_stall", causes)
        self.assertIn(f"equest {planted}", json.dumps(causes["prefill_stall"]))

    def test_is_tried_by_the_doctor(self):
        self.variables["PATH"] = f"{PROGRAMS}:{os.environ['PATH']}"
        self.assertRegex(self.output_of(SKEIN, "doctor"), r"transformers +yes +yes")

    def test_records_transformers_serve(self):
        self.output_of(*tiny_server("save", "tiny"))
        port = free_port()
        command = (PROGRAMS / "transformers", "serve", "tiny", "--continuous-batching")
        options = f"--host 127.0.0.1 --port {port} --device cpu --cb-num-blocks 32"
        with subprocess.Popen(
            (*self.recorder(), *command, *options.split(), "--cb-max-batch-tokens=256"),
            env=self.variables,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
        ) as server:
            try:
                await_listener(port, server)
                with ThreadPoolExecutor(4) as pool:
                    usages = list(pool.map(lambda n: chat(port, n), range(12)))
            finally:
                server.send_signal(signal.SIGTERM)
        self.assertEqual(
            {
                name: (each["prompt_tokens"], each["output_tokens"])
                for name, each in self.requests().items()
            },
            {
                f"client {number}": (usage["prompt_tokens"], usage["completion_tokens"])
                for number, usage in enumerate(usages)
            },
        )
        self.assert_shares_add_up("cpu_ns")
        self.assert_trace_lacks("secret")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


def await_listener(port, server):
    while server.poll() is None:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return
        except ConnectionRefusedError:
            time.sleep(0.1)


def chat(port, number):
    """Returns the server's count of tokens. Every other answer is a stream."""
    body = {
        "model": "tiny",
        "messages": [{"role": "user", "content": f"secret{number} " * (5 + number)}],
        "max_tokens": 10 + number,
        "stream": number % 2 == 1,
    }
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/v1/chat/completions",
        json.dumps(body).encode(),
        {"Content-Type": "application/json", "X-Request-ID": f"client {number}"},
    )
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(request, timeout=200) as response:
        lines = [line for line in response if b'"usage"' in line]
    return json.loads(lines[-1].removeprefix(b"data: "))["usage"]


if __name__ == "__main__":
    unittest.main()
