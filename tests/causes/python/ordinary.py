"""What the programs do besides their planted cause: work that is spread evenly over six
functions, and the decoys that any real program has."""

import sys
import threading
import time

FIXED = sys.argv[1:] == ["fixed"]


def parse_fields(lines):
    rows = []
    for line in lines:
        key, value = line.split(",")
        rows.append((key, int(value)))
    return rows


def validate(rows):
    for key, value in rows:
        if not key.startswith("k") or not key[1:].isdigit() or value < 0:
            raise ValueError(key)


def normalise(rows):
    result = []
    for key, value in rows:
        result.append((key.upper(), min(value, 9000)))
    return result


def aggregate(rows):
    totals = {}
    for key, value in rows:
        totals[key[:3]] = totals.get(key[:3], 0) + value
    return totals


def checksum(rows):
    total = 0
    for key, value in rows:
        total = (total * 31 + value + len(key) + ord(key[-1])) % 1000003
    return total


def render(rows):
    lines = []
    for key, value in rows:
        lines.append(f"{key}={value:d}")
    return lines


LINES = [f"k{i},{i * 7}" for i in range(2000)]


def handle_batches(count):
    """Each batch takes about a millisecond."""
    for _ in range(count):
        rows = parse_fields(LINES)
        validate(rows)
        rows = normalise(rows)
        aggregate(rows)
        checksum(rows)
        render(rows)


def send_heartbeats(lock):
    while True:
        time.sleep(0.1)
        with lock:
            pass


def start_housekeeping():
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    threading.Thread(
        target=send_heartbeats, args=[threading.Lock()], daemon=True
    ).start()
    time.sleep(0.02)
