"""Inference requests, and the batches that serve them."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from skein import _native


class Request:
    """One request, from request() to end(). It is false if it is not traced, or has ended.

    Any thread or task may use it. A copy in another process is not traced.
    """

    __slots__ = ("_handle",)

    def __init__(self, handle: object = None) -> None:
        self._handle = handle
        self.activity("REQUEST_START")

    def __bool__(self) -> bool:
        return self._handle is not None

    def __reduce__(self) -> tuple[type[Request], tuple[()]]:
        return Request, ()

    def __copy__(self) -> Request:
        return self

    def __deepcopy__(self, memo: object) -> Request:
        return self

    def __enter__(self) -> Request:  # noqa: PYI034 (Python 3.10 has no Self)
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is not None and _is_cancellation(kind):
            self.cancel()
        self.end()

    @property
    def id(self) -> int:
        """What `skein report --request` takes; 0 if it is not traced."""
        return _native.request_id(self._handle)

    @property
    def traceparent(self) -> str:
        """The W3C header for the calls that it makes; empty if it is not traced."""
        return _native.request_traceparent(self._handle)

    def activity(self, name: str, at_ns: int | None = None) -> None:
        """Reports a moment such as "QUEUE_START", now or at a time of time.monotonic_ns()."""
        if self._handle is not None:
            _native.request_report(self._handle, name, at_ns)

    def child(self, model: str, version: int = 1) -> Request:
        """Begins a step of an ensemble, which is traced if this request is."""
        if self._handle is None:
            return _UNTRACED
        return Request(_native.request_child(self._handle, model, version))

    def cancel(self) -> None:
        """It keeps its GPU time, and stays out of the figures of latency."""
        _native.request_cancel(self._handle)

    def end(self) -> None:
        """Reports REQUEST_END, and releases it."""
        handle, self._handle = self._handle, None
        if handle is not None:
            _native.request_report(handle, "REQUEST_END", None)


_UNTRACED = Request()
_NO_BATCH = _native.batch_scope(0)
_MOST_WEIGHT = 2**32 - 1


def _is_cancellation(kind: type[BaseException]) -> bool:
    """Whether a task was cancelled, or a stream of responses closed before its end."""
    asyncio = sys.modules.get("asyncio")
    return issubclass(
        kind, (GeneratorExit, getattr(asyncio, "CancelledError", GeneratorExit))
    )


def request(
    model: str,
    version: int = 1,
    *,
    caller_id: object = None,
    traceparent: str | None = None,
) -> Request:
    """Begins a request, and reports REQUEST_START. Use it in `with`, or call its end()."""
    if not _native.is_recording():
        return _UNTRACED
    caller = "" if caller_id is None else str(caller_id)
    handle = _native.request_begin(model, version, caller, traceparent or "")
    return _UNTRACED if handle is None else Request(handle)


def _member_of(member: Request | tuple[Request, int]) -> tuple[object, int]:
    one, weight = (member, 1) if isinstance(member, Request) else member
    return one._handle, min(max(int(weight), 0), _MOST_WEIGHT)


def batch(name: str, members: Iterable[Request | tuple[Request, int]]) -> _native.Zone:
    """A batch, for `with`. The GPU work launched inside is shared among its members by weight.

    A member is a request, or a pair of a request and its weight, such as its number of tokens.
    """
    if not _native.is_recording():
        return _NO_BATCH
    return _native.batch_scope(
        _native.batch_create(name, tuple(map(_member_of, members)))
    )
