"""python_zones.py COUNT: prints the nanoseconds of each kind of step, beyond the loop's own."""

import itertools
import sys
import time
from collections.abc import Callable

import skein


def empty() -> None:
    pass


@skein.zone("decorated")
def decorated() -> None:
    pass


def loops(count: int) -> None:
    for _ in itertools.repeat(None, count):
        pass


def calls(count: int) -> None:
    for _ in itertools.repeat(None, count):
        empty()


def zones(count: int) -> None:
    for _ in itertools.repeat(None, count):
        with skein.zone("plain"):
            pass


def zones_with_argument(count: int) -> None:
    for _ in itertools.repeat(None, count):
        with skein.zone("with argument", rows=3):
            pass


def decorated_calls(count: int) -> None:
    for _ in itertools.repeat(None, count):
        decorated()


def step_ns(loop: Callable[[int], None], count: int) -> float:
    start = time.perf_counter_ns()
    loop(count)
    return (time.perf_counter_ns() - start) / count


def main(count: int) -> None:
    own = step_ns(loops, count)
    kinds = (calls, zones, zones_with_argument, decorated_calls)
    print(*(step_ns(loop, count) - own for loop in kinds))


if __name__ == "__main__":
    main(int(sys.argv[1]))
