"""Calls and returns as fast as it can. Each function has one caller."""

import time


def leaf_of_first(x):
    return x + 1


def leaf_of_second(x):
    return x - 1


def first(x):
    return leaf_of_first(x)


def second(x):
    return leaf_of_second(x)


class Thing:
    def __init__(self, x):
        self.x = x


def numbers():
    yield 1
    yield 2


def main():
    while time.process_time() < 1.5:
        for i in range(1000):
            first(i)
            second(i)
            Thing(i)
            for _ in numbers():
                pass


main()
