"""The requests and steps of one engine, as an adapter reports them.

Only the engine's own thread uses them. Times are nanoseconds of CLOCK_MONOTONIC.
"""

from __future__ import annotations

import time
from collections import OrderedDict
from collections.abc import Collection, Iterable
from ctypes import c_char_p, c_uint32, c_void_p
from typing import NamedTuple

import _skein_calls as calls

# The bound on requests in flight, in case a server drops some in a way that no hook sees.
_MOST_REQUESTS = 1 << 18
_LONGEST_WAIT = 3600 * 10**9


def _past(then: int | None, now: int) -> int:
    """A time that the server took may be unset, or from another machine's clock."""
    return then if then and 0 <= now - then < _LONGEST_WAIT else now


class Step(NamedTuple):
    batch: int
    is_on_cpu: bool


class Request:
    __slots__ = ("cached", "handle", "is_preempted", "output", "was_admitted")

    def __init__(self, handle: int | None) -> None:
        self.handle = handle  # None if it is not sampled
        self.was_admitted = self.is_preempted = False
        self.cached: int | None = None
        self.output = 0

    def report(self, activity: int, at: int | None = None) -> None:
        if self.handle:
            calls.report_at(self.handle, activity, None, at or time.monotonic_ns())

    def run(self, cached: int, admitted: int | None = None) -> None:
        """It is in a step. The arguments count only for its first."""
        if not self.was_admitted:
            self.was_admitted = True
            self.report(calls.COMPUTE_START, _past(admitted, time.monotonic_ns()))
            self.set_cached(cached)
        elif self.is_preempted:
            self.is_preempted = False
            self.report(calls.PREEMPT_END)

    def set_cached(self, tokens: int) -> None:
        if tokens != self.cached:
            self.cached = tokens
            calls.report_tokens(self.handle, calls.CACHED_TOKENS, tokens)

    def preempt(self) -> None:
        if self.was_admitted and not self.is_preempted:
            self.is_preempted = True
            self.report(calls.PREEMPT_START)

    def add_output(self, tokens: int) -> None:
        if self.handle and tokens > 0:
            self.output += tokens
            calls.report_tokens(self.handle, calls.OUTPUT_TOKENS, tokens)

    def release(self) -> None:
        handle, self.handle = self.handle, None
        calls.release(handle)


class Engine:
    """Of the processes that run a model together, the one that `leads` has the requests.

    The others have only steps, which name the requests by their ids.
    """

    def __init__(self, source: str, model: str, is_on_cpu: bool, leads: bool) -> None:
        self.leads = leads
        self.requests: OrderedDict[str, Request] = OrderedDict()
        self.step: Step | None = None  # the latest
        self._source = calls.text(source)
        self._model = calls.text(model)
        self._is_on_cpu = is_on_cpu

    def arrive(
        self,
        request_id: str,
        prompt_tokens: int,
        started: int | None = None,
        queued: int | None = None,
        traceparent: str | None = None,
    ) -> None:
        if not self.leads or request_id in self.requests:
            return
        if len(self.requests) >= _MOST_REQUESTS:
            self._forget_oldest()
        header = calls.text(traceparent) if traceparent else None
        request = Request(calls.begin(self._model, calls.text(request_id), header))
        self.requests[request_id] = request
        calls.reached(self._source, calls.DELIVERING)
        queued = _past(queued, time.monotonic_ns())
        request.report(calls.REQUEST_START, _past(started, queued))
        request.report(calls.QUEUE_START, queued)
        calls.report_tokens_at(
            request.handle, calls.PROMPT_TOKENS, prompt_tokens, queued
        )

    def _forget_oldest(self) -> None:
        self.requests.popitem(last=False)[1].release()
        detail = (
            f"Over {_MOST_REQUESTS} requests were in flight, so the oldest lack their "
            "ends; give the server fewer at a time."
        )
        calls.finding(b"source_incomplete", 1, calls.text(detail))

    def end(self, request_id: str, is_cancelled: bool) -> None:
        request = self.requests.pop(request_id, None)
        if request is None:
            return
        if request.is_preempted:
            request.report(calls.PREEMPT_END)
        if request.was_admitted:
            request.report(calls.COMPUTE_END)
        if is_cancelled:
            calls.cancel(request.handle)
        request.report(calls.REQUEST_END)
        request.release()

    def begin_step(self, ids: Collection[str], tokens: Iterable[int]) -> Step | None:
        """`tokens` has those that it computes for each of the requests."""
        self.step = None
        if count := len(ids):
            handles = names = None
            if self.leads:
                members = map(self.requests.get, ids)
                handles = (c_void_p * count)(
                    *[each.handle if each else None for each in members]
                )
            else:
                names = (c_char_p * count)(*map(calls.text, ids))
            weights = (c_uint32 * count)(*tokens)
            if batch := calls.batch(self._model, count, weights, handles, names):
                self.step = Step(batch, self._is_on_cpu)
        return self.step
