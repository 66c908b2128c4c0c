"""poster.py ADDRESS STEP...: posts OTLP/JSON by hand, and prints the status of each step."""

import gzip
import http.client
import http.server
import json
import os
import sys
import threading
import time

address, *steps = sys.argv[1:]
if address == "variable":
    address = os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"]


def attributes(values):
    kinds = {str: "stringValue", int: "intValue", float: "doubleValue"}
    return [
        {"key": key, "value": {kinds[type(each)]: each}} for key, each in values.items()
    ]


def message(name, values=None, events=(), age=0, pid=None):
    end = time.time_ns() - age
    span = {
        "traceId": os.urandom(16).hex(),
        "spanId": os.urandom(8).hex(),
        "name": name,
        "startTimeUnixNano": end - 5_000_000,
        "endTimeUnixNano": end,
        "attributes": attributes(values or {}),
        "events": [{"name": event, "timeUnixNano": end} for event in events],
    }
    resource = {"service.name": "poster", "process.command_line": "PRIVATE"}
    if pid:
        resource["process.pid"] = pid
    group = {
        "resource": {"attributes": attributes(resource)},
        "scopeSpans": [{"spans": [span]}],
    }
    return json.dumps({"resourceSpans": [group]}).encode()


def post(body, headers=None, path="/v1/traces"):
    connection = http.client.HTTPConnection(address.removeprefix("http://"))
    connection.request(
        "POST", path, body, {"Content-Type": "application/json"} | (headers or {})
    )
    return connection.getresponse().status


class Collector(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(202)
        self.end_headers()


def serve_default():
    """Only for a network namespace of the test's own."""
    server = http.server.HTTPServer(("127.0.0.1", 4318), Collector)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return "serving"


GZIP = {"Content-Encoding": "gzip"}
CHAT = {
    "gen_ai.prompt": "PRIVATE",
    "gen_ai.completion.0.content": "PRIVATE",
    "gen_ai.input.messages": "PRIVATE",
    "gen_ai.not_yet_invented": "PRIVATE",
    "llm.input_messages.0.message.content": "PRIVATE",
    "inputs": "PRIVATE",
    "http.target": "/ask?q=PRIVATE",
    "http.request.header.x-key": "PRIVATE",
    "db.password": "PRIVATE",
    "gen_ai.request.id": "r1",
    "gen_ai.usage.prompt_tokens": 7,
    "gen_ai.usage.completion_tokens": 3,
    "gen_ai.latency.time_to_first_token": 0.002,
}
TOKENS = 'Generation { request_id: 0, tokens: Some(Tokens { ids: [4, 5], texts: ["PRIVATE"] }) }'
STEPS = {
    "plain": lambda: post(message("plain")),
    "gzip": lambda: post(gzip.compress(message("gzip")), GZIP),
    "chunked": lambda: post(iter([(body := message("chunked"))[:9], body[9:]])),
    "elsewhere": lambda: post(message("elsewhere", pid=99_999_999)),
    "old": lambda: post(message("old", age=3600 * 10**9)),
    "metrics": lambda: post(b"{}", path="/v1/metrics"),
    "cut": lambda: post(message("cut")[:-3]),
    "garbage": lambda: post(
        b"\x0a\xff\xff", {"Content-Type": "application/x-protobuf"}
    ),
    "large": lambda: post(bytes(33 << 20)),
    "bomb": lambda: post(gzip.compress(bytes(33 << 20), 1), GZIP),
    "origin": lambda: post(message("page"), {"Origin": "https://page.invalid"}),
    "rebound": lambda: post(message("page"), {"Host": "page.invalid"}),
    "form": lambda: post(message("page"), {"Content-Type": "text/plain"}),
    "chat": lambda: post(
        message("llm_request", CHAT, ["Input: PRIVATE", "gen_ai.choice"])
    ),
    "tokens": lambda: post(message("send_generation", {"generation": TOKENS})),
    "serve_default": serve_default,
    "wait": lambda: sys.stdin.readline().strip(),
}
for step in steps:
    print(STEPS[step](), end=" ", flush=True)
