"""Two threads compress, which needs no GIL, but under one lock. The fix locks only to store."""

import random
import threading
import zlib

from ordinary import FIXED, start_housekeeping

IMAGE = bytes(random.Random(1).choices(range(16), k=800_000))
CACHE = {}
CACHE_LOCK = threading.Lock()


def store_thumbnail(key):
    packed = zlib.compress(IMAGE) if FIXED else None
    with CACHE_LOCK:
        CACHE[key % 4] = packed or zlib.compress(IMAGE)


def make_thumbnails():
    for key in range(40):
        store_thumbnail(key)


def main():
    start_housekeeping()
    workers = [threading.Thread(target=make_thumbnails) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


main()
