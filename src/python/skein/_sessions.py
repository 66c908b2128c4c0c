"""Recordings that a program starts itself, and snapshots."""

import errno
import os

from skein import _native
from skein._errors import Error

_SILENT_COLLECTOR = (
    "the collector is dead or stopped; what it has written can still be read"
)


def _check(status: int, causes: dict[int, str]) -> None:
    if status != 0:
        raise Error(causes.get(status, os.strerror(status)))


def start(path: str | os.PathLike[str], options: str = "") -> None:
    """Records this process into that file, until stop(). `options` are those of `skein record`."""
    _check(
        _native.start(path, options),
        {
            errno.EBUSY: "this process is being recorded already; ask is_recording() first",
            errno.ENOENT: "the `skein` command was not found; install skein-profiler again",
            errno.EIO: "the collector refused to start; it has said why on standard error",
        },
    )


def stop() -> None:
    """Ends the recording that start() began, and returns once its file is whole."""
    _check(
        _native.stop(),
        {
            errno.ENOENT: "there is no recording to stop; only one from start() can be",
            errno.ETIMEDOUT: _SILENT_COLLECTOR,
        },
    )


def snapshot() -> bool:
    """Has the trace so far copied to a numbered file. False outside a recording."""
    status = _native.snapshot()
    if status == errno.ENOENT:
        return False
    _check(
        status,
        {
            errno.EIO: "the snapshot could not be written; check that its disk has room",
            errno.ETIMEDOUT: _SILENT_COLLECTOR,
        },
    )
    return True
