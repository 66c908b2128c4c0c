"""Ways to lose time that are Python's own. The argument names one."""

import asyncio
import gc
import multiprocessing
import sys
import threading
import time


def hog(seconds):
    while time.thread_time() < seconds:
        sum(range(10_000))


def answer(done):
    while not done.is_set():
        time.sleep(0.001)


def gil():
    sys.setswitchinterval(0.05)
    done = threading.Event()
    threading.Thread(target=answer, args=(done,)).start()
    hog(0.8)
    done.set()


def garbage():
    kept = [[i] for i in range(100_000)]
    while time.process_time() < 0.6:
        gc.collect()
    return kept


class Lingering:
    def __del__(self):
        time.sleep(0.8)


def spin():
    end = time.monotonic() + 0.8
    while time.monotonic() < end:
        for i in range(1000):
            i = i * 2 + i * 3 - 1


def finalizer():
    cycle = Lingering()
    cycle.itself = cycle
    del cycle
    threading.Thread(target=spin).start()
    gc.collect()


def work():
    for i in range(20_000):
        i = i * 2


def doze():
    time.sleep(0.0001)


def naps():
    # Without perf events a second gives some dozens of samples, too few to judge a share by.
    end = time.monotonic() + 4
    while time.monotonic() < end:
        for _ in range(100):
            work()
            doze()


async def blocker():
    time.sleep(0.3)  # noqa: ASYNC251


async def serve():
    await asyncio.gather(asyncio.sleep(0.1), blocker())


def loop():
    asyncio.run(serve())


def workers():
    for method in "fork", "spawn":
        worker = multiprocessing.get_context(method).Process(target=hog, args=(0.4,))
        worker.start()
        worker.join()


def forever():
    threading.Thread(target=time.sleep, args=(1000,), daemon=True).start()
    print("ready", flush=True)
    hog(100)


def descend(depth):
    return descend(depth - 1) if depth else time.sleep(0.3)


def deep():
    descend(500)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
