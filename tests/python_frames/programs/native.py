"""Goes into native code for microseconds at a time, and comes back from it into Python."""

import bz2
import ctypes
import sqlite3
import time

libc = ctypes.CDLL(None)
database = sqlite3.connect(":memory:")


def take_turns():
    while time.process_time() < 0.8:
        for _ in range(100):
            bz2.BZ2Compressor(1).flush()
            database.execute("select 1 + 1").fetchall()
            sum(i for i in range(100))


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
def compare(a, b):
    time.sleep(0.3)
    return 0


def sort():
    libc.qsort((ctypes.c_int * 2)(), 2, 4, compare)


take_turns()
sort()
