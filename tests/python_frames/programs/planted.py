"""Divides its time, and prints the nanoseconds of each part."""

import subprocess
import time
import zlib


class Model:
    @staticmethod
    def crunch():
        return sum(i * i for i in range(20_000))


def pack(data=bytes(range(256)) * 2000):
    return zlib.compress(data, 9)


def größe():
    sorted(range(2000), key=lambda i: -i)


def compute(work, seconds):
    start = time.thread_time_ns()
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        work()
    print(time.thread_time_ns() - start)


def wait(work):
    start = time.monotonic_ns()
    work()
    print(time.monotonic_ns() - start)


def nap():
    time.sleep(0.3)


def listen():
    child.stdout.read()


compute(Model.crunch, 0.5)
compute(pack, 0.3)
compute(größe, 0.2)
wait(nap)
child = subprocess.Popen(["sleep", "0.2"], stdout=subprocess.PIPE)
wait(listen)
