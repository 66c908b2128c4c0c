"""Collects all garbage after each request, with a large graph alive. The fix leaves it to Python."""

import gc

from ordinary import FIXED, handle_batches, start_housekeeping


def release_memory():
    gc.collect()


def main():
    start_housekeeping()
    graph = [[node] for node in range(200_000)]
    for _ in range(80):
        handle_batches(10)
        if not FIXED:
            release_memory()
    return graph


main()
