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

    @property
    def twice(self):
        return 2 * self.x

    def __getitem__(self, index):
        return self.x + index


def numbers():
    yield 1
    yield 2


def main():
    while time.process_time() < 1.5:
        for i in range(1000):
            first(i)
            second(i)
            thing = Thing(i)
            j = thing.twice
            thing[j]
            for _ in numbers():
                pass


main()
