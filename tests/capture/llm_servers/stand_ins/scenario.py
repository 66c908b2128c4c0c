"""What the stand-ins for vLLM and SGLang serve, and the device that they serve it on.

Times are numbers of steps, so every run makes the same decisions.
"""

import argparse
import ctypes
import json
import os
import time
from dataclasses import dataclass

CHUNK = 64  # the most tokens of prompts in a step
SECRET = "a-secret-prompt"


@dataclass
class Job:
    id: str
    prompt: int
    tokens: int
    arrives: int = 0
    cached: int = 0
    preempted: int = -1  # it waits for three steps
    aborted: int = -1
    stops: bool = False  # the abort is the front end's, at a stop string


JOBS = [
    Job("plain", 5, 30),
    Job("cached", 40, 7, arrives=1, cached=32),
    Job("chunked", 200, 5, arrives=3),
    Job("preempted", 9, 40, preempted=6),
    Job("aborted", 6, 500, aborted=12),
    Job("aborted in the queue", 6, 5, arrives=4, aborted=4),
    Job("aborted while preempted", 6, 500, preempted=9, aborted=10),
    Job("late", 3, 1, arrives=20),
]


def options():
    parser = argparse.ArgumentParser()
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--drafts", type=int, default=0)
    parser.add_argument("--overlap", action="store_true")
    parser.add_argument("--stop-string", action="store_true")
    return parser.parse_args()


def has_fault(name):
    return os.environ.get("STAND_IN_FAULT") == name


class Ledger(dict):
    """The server's own counts for each request."""

    def open(self, job):
        self[job.id] = {
            "prompt_tokens": job.prompt,
            "cached_tokens": None,
            "output_tokens": 0,
            "preemptions": 0,
            "cancelled": 0,
            "weight": 0,
        }

    def print(self):
        print(json.dumps(self, sort_keys=True), flush=True)


class Cpu:
    def compute(self):
        end = time.process_time() + 0.001
        while time.process_time() < end:
            pass


class OpenCl:
    """One operation for each call, on the first device."""

    def __init__(self):
        self.cl = cl = ctypes.CDLL("libOpenCL.so.1")
        handle, size, bits = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint64
        for create in (cl.clCreateContext, cl.clCreateCommandQueue, cl.clCreateBuffer):
            create.restype = handle
        platform, device = handle(), handle()
        assert cl.clGetPlatformIDs(1, ctypes.byref(platform), None) == 0
        found = ctypes.byref(device)
        assert cl.clGetDeviceIDs(platform, bits(0xFFFFFFFF), 1, found, None) == 0
        context = handle(cl.clCreateContext(None, 1, found, None, None, None))
        self.queue = handle(cl.clCreateCommandQueue(context, device, bits(0), None))
        buffer = handle(cl.clCreateBuffer(context, bits(1), size(1 << 16), None, None))
        self.fill = (buffer, b"x", size(1), size(0), size(1 << 16), 0, None, None)

    def compute(self):
        assert self.cl.clEnqueueFillBuffer(self.queue, *self.fill) == 0
        assert self.cl.clFinish(self.queue) == 0


def open_device(name):
    return Cpu() if name == "cpu" else OpenCl()
