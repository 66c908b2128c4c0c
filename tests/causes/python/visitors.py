"""Looks each visitor up in a list. The fix is a set."""

from ordinary import FIXED, handle_batches, start_housekeeping


def count_known(visitors, known):
    count = 0
    for visitor in visitors:
        if visitor in known:
            count += 1
    return count


def main():
    start_housekeeping()
    known = set(range(20_000)) if FIXED else list(range(20_000))
    for day in range(100):
        count_known(range(15_000 + day, 15_250 + day), known)
        handle_batches(8)


main()
