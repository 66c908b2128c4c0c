"""Waits for records from a process that is slow to make them. The fix makes them faster."""

import multiprocessing

from ordinary import FIXED, handle_batches, start_housekeeping


def extract_features(record):
    total = 0
    for i in range(5000 if FIXED else 450_000):
        total += i * record % 7
    return total


def produce(records):
    for record in range(120):
        records.put(extract_features(record))
    records.put(None)


def main():
    context = multiprocessing.get_context("fork")
    records = context.Queue(8)
    producer = context.Process(target=produce, args=[records])
    producer.start()
    start_housekeeping()
    while records.get() is not None:
        handle_batches(5)
    producer.join()


main()
