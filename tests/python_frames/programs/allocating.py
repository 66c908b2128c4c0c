"""The size of each large block tells the line that Python itself says has made it."""

import sys
import threading

SOURCE = (
    "def scattered():\n"
    + "".join(
        "\n" * gap + "    for _ in range(2):\n        kept.append(bytearray(size()))\n"
        for gap in (0, 1, 2, 3, 130, 5000)
    )
    + "    kept.append(bytearray(\n\n\n        size(-3)))\n"
)
kept = []


def size(distance=0):
    return 7_000_000 + sys._getframe(1).f_lineno + distance - 1


def hoard():
    return [float(i) for i in range(1_000_000)]


exec(compile(SOURCE, "/nowhere/\u00e9\u4e16\U0001f600.py", "exec"))  # noqa: S102
thread = threading.Thread(target=globals()["scattered"])
thread.start()
thread.join()
kept.append(hoard())
