"""Inference requests, and the batches that serve them."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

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

    def prompt(self, tokens: int, cached: int | None = None) -> None:
        """Reports the tokens of its prompt, and how many of those need not be computed."""
        self._count("PROMPT_TOKENS", tokens, None)
        if cached is not None:
            self._count("CACHED_TOKENS", cached, None)

    def tokens(self, count: int = 1, at_ns: int | None = None) -> None:
        """Reports that so many tokens of the output have been made."""
        self._count("OUTPUT_TOKENS", count, at_ns)

    def _count(self, name: str, tokens: int, at_ns: int | None) -> None:
        if self._handle is not None:
            _native.request_tokens(self._handle, name, _bounded(tokens), at_ns)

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


def _bounded(count: int) -> int:
    return min(max(int(count), 0), 2**32 - 1)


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


_Member = Request | str | tuple[Request | str, int]


def _member_of(member: _Member) -> tuple[object, int, str | None]:
    one, weight = (member, 1) if isinstance(member, (Request, str)) else member
    if isinstance(one, str):
        return None, _bounded(weight), one
    return one._handle, _bounded(weight), None


def _create(name: str, members: Iterable[_Member]) -> int:
    return _native.batch_create(name, tuple(map(_member_of, members)))


def batch(name: str, members: Iterable[_Member]) -> _native.Zone:
    """A batch, for `with`. The GPU work launched inside is shared among its members by weight.

    A member is a request, or the caller's id of one in any recorded process, or a pair of either
    and its weight, such as its number of tokens.
    """
    if not _native.is_recording():
        return _NO_BATCH
    return _native.batch_scope(_create(name, members))


@contextmanager
def cpu_batch(name: str, members: Iterable[_Member]) -> Iterator[None]:
    """Like batch(), but it is also charged with the CPU time of the whole process meanwhile."""
    step = _native.step_enter(_create(name, members) if _native.is_recording() else 0)
    try:
        yield
    finally:
        _native.step_leave(*step)
