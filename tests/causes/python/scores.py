"""Two threads compute in Python, and take turns at the GIL. The fix uses processes."""

import multiprocessing
import threading

from ordinary import FIXED, handle_batches, start_housekeeping


def score_documents():
    handle_batches(1000)


def main():
    worker = multiprocessing.get_context("fork").Process if FIXED else threading.Thread
    workers = [worker(target=score_documents) for _ in range(2)]
    for each in workers:
        each.start()
    start_housekeeping()
    for each in workers:
        each.join()


main()
