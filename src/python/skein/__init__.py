"""Skein, a tracing profiler: record events under `skein record`, and read traces.

    with skein.zone("load", rows=3): ...
    skein.open("trace.skein").table("zones")

Outside a recording, events do nothing. docs/reference/python.md is the manual.
"""

from typing import TYPE_CHECKING

from skein._errors import Error, FindingWarning
from skein._native import (
    Zone,
    async_zone,
    counter,
    frame,
    is_recording,
    link,
    mark,
    message,
    pause,
    resume,
    thread_name,
    zone,
)
from skein._requests import Request, batch, cpu_batch, request
from skein._sessions import snapshot, start, stop

# Without `open`, which would hide Python's own after `from skein import *`.
__all__ = [
    "Error",
    "FindingWarning",
    "Report",
    "Request",
    "Table",
    "Trace",
    "Zone",
    "async_zone",
    "batch",
    "counter",
    "cpu_batch",
    "frame",
    "is_recording",
    "link",
    "mark",
    "message",
    "pause",
    "request",
    "resume",
    "snapshot",
    "start",
    "stop",
    "thread_name",
    "zone",
]

if TYPE_CHECKING:
    from skein._reports import Report
    from skein._tables import Table
    from skein._traces import Trace
    from skein._traces import open as open
else:

    def __getattr__(name):
        # A program that only records need not import what reading takes.
        if name in ("Report", "Table", "Trace", "open"):
            from skein import _traces

            return getattr(_traces, name)
        raise AttributeError(f"module 'skein' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "open"]
