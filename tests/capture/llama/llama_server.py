"""Runs a real llama-server on a model with random weights, for the tests and the benchmark."""

import http.client
import json
import os
import random
import signal
import socket
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM = Path(os.environ.get("SKEIN_LLAMA", "/nowhere")) / "bin/llama-server"

# The types of values in a GGUF file, and the kinds of its tokens.
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
NORMAL, UNKNOWN, CONTROL, BYTE = 1, 2, 3, 6
ALIGNMENT = 32


def encoded(kind, value):
    if kind == STRING:
        return struct.pack("<Q", len(value.encode())) + value.encode()
    if kind == ARRAY:
        inner, items = value
        head = struct.pack("<IQ", inner, len(items))
        return head + b"".join(encoded(inner, item) for item in items)
    return struct.pack({UINT32: "<I", INT32: "<i", FLOAT32: "<f"}[kind], value)


def write_model(path, width, layers):
    """Each character of a prompt is a token. It answers in letters, and never ends by itself."""
    silent = [("<unk>", UNKNOWN), ("<s>", CONTROL), ("</s>", CONTROL)]
    silent += [(f"<0x{byte:02X}>", BYTE) for byte in range(256)]
    words = silent + [(letter, NORMAL) for letter in "▁abcdefghijklmnopqrstuvwxyz"]
    facts = {
        "general.architecture": (STRING, "llama"),
        "general.name": (STRING, "tiny"),
        "llama.context_length": (UINT32, 4096),
        "llama.embedding_length": (UINT32, width),
        "llama.feed_forward_length": (UINT32, 3 * width),
        "llama.block_count": (UINT32, layers),
        "llama.attention.head_count": (UINT32, width // 64),
        "llama.attention.layer_norm_rms_epsilon": (FLOAT32, 1e-5),
        "tokenizer.ggml.model": (STRING, "llama"),
        "tokenizer.ggml.tokens": (ARRAY, (STRING, [text for text, _ in words])),
        "tokenizer.ggml.token_type": (ARRAY, (INT32, [kind for _, kind in words])),
    }

    draw = random.Random(1)
    noise = b"".join(encoded(FLOAT32, draw.gauss(0, 0.1)) for _ in range(20_011))

    def matrix(columns, rows):
        starts = (4 * draw.randrange(16_000) for _ in range(rows))
        return (columns, rows), b"".join(noise[at : at + 4 * columns] for at in starts)

    ones = (width,), encoded(FLOAT32, 1) * width
    shape, scores = matrix(width, len(words))
    quiet = 4 * width * len(silent)
    tensors = {
        "token_embd": matrix(width, len(words)),
        "output_norm": ones,
        "output": (shape, bytes(quiet) + scores[quiet:]),
    }
    for layer in range(layers):
        parts = {
            f"attn_{part}": matrix(width, width) for part in ("q", "k", "v", "output")
        }
        parts |= {f"ffn_{part}": matrix(width, 3 * width) for part in ("gate", "up")}
        parts |= {
            "ffn_down": matrix(3 * width, width),
            "attn_norm": ones,
            "ffn_norm": ones,
        }
        tensors |= {f"blk.{layer}.{name}": part for name, part in parts.items()}

    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(facts))
    for key, (kind, value) in facts.items():
        head += encoded(STRING, key) + encoded(UINT32, kind) + encoded(kind, value)
    offset = 0
    for name, (shape, data) in tensors.items():
        head += encoded(STRING, f"{name}.weight")
        head += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, offset)
        offset += len(data)
    head += bytes(-len(head) % ALIGNMENT)
    Path(path).write_bytes(head + b"".join(data for _, data in tensors.values()))


def text_of(length, seed):
    return "".join(random.Random(seed).choices("abcdefghijklmnopqrstuvwxyz", k=length))


class Server:
    """For `with`. The words of `wrapper` go before its command."""

    def __init__(self, model, options, log, wrapper=()):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = [*wrapper, PROGRAM, "-m", model, "--host", "127.0.0.1"]
        command += ["--port", str(self.port), *options]
        self.log = Path(log)
        with self.log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output)

    def __enter__(self):
        while self.process.poll() is None:
            try:
                if self.open("/health").status == 200:
                    return self
            except OSError:
                pass
            time.sleep(0.05)
        raise RuntimeError(self.log.read_text())

    def __exit__(self, *details):
        self.process.send_signal(signal.SIGTERM)
        self.process.wait()

    def send(self, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=200)
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, sent, {"Connection": "close"})
        return connection

    def open(self, path, body=None):
        return self.send(path, body).getresponse()

    def post(self, path, body):
        with self.open(path, body) as response:
            return json.load(response)

    def complete(self, prompt, tokens, on_token=None, **more):
        """The last message of the answer, with all of its text."""
        body = {"prompt": prompt, "n_predict": tokens, "temperature": 0, "stream": True}
        text = ""
        with self.open("/completion", body | more) as response:
            for line in filter(bytes.strip, response):
                message = json.loads(line.removeprefix(b"data: "))
                text += message["content"]
                if on_token:
                    on_token(len(text))
        return message | {"content": text}

    def complete_all(self, jobs, clients):
        with ThreadPoolExecutor(clients) as pool:
            return list(pool.map(lambda job: self.complete(*job), jobs))
