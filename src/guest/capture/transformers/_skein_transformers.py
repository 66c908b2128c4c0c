"""Reports the requests and steps of transformers' continuous batching.

Each manager has one thread, on which all of this runs. With tensor parallelism every
rank has the same scheduler, and the driver's reports the requests.
"""

from __future__ import annotations

import functools
import threading
from typing import TYPE_CHECKING, Any

from _skein_adapter import Adapter, Hook

if TYPE_CHECKING:
    from _skein_requests import Engine, Step

adapter = Adapter("transformers", "transformers", "transformers", "5.9.0", "5.17.0")


class _Thread(threading.local):
    engine: Engine | None = None  # warming up, on another thread, has none


_thread = _Thread()


def _ns(seconds: float) -> int:
    """The server's times are perf_counter's, which is CLOCK_MONOTONIC."""
    return int(seconds * 1e9)


def _prompt_tokens(state: Any) -> int:
    """A preempted request starts again with its output added to its prompt."""
    return state._true_initial_tokens or len(state.initial_tokens)


def _arrive(engine: Engine, state: Any) -> None:
    created = _ns(state.created_time)
    engine.arrive(state.request_id, _prompt_tokens(state), queued=created)


def _on_loop(manager: Any) -> None:
    model = manager.model
    _thread.engine = adapter.engine(
        model.config.name_or_path or type(model).__name__,
        is_on_cpu=model.device.type == "cpu",
        leads=manager.is_tp_driver,
    )


def _on_waiting(_scheduler: Any, state: Any) -> None:
    if engine := _thread.engine:
        if request := engine.requests.get(state.request_id):
            request.preempt()
        else:
            _arrive(engine, state)


def _on_batch(_io: Any, requests_in_batch: Any, *_: Any, **__: Any) -> Step | None:
    engine = _thread.engine
    if engine is None:
        return None
    states = [each.state for each in requests_in_batch]
    for state in states if engine.leads else ():
        if state.request_id not in engine.requests:
            _arrive(engine, state)  # a fork, for one more sequence, never waits
        request = engine.requests[state.request_id]
        request.run(state.position_offset, _ns(state.lifespan[0]))
    return engine.begin_step(
        [state.request_id for state in states],
        [each.query_length for each in requests_in_batch],
    )


def _on_compute(*_: Any, **__: Any) -> Step | None:
    return _thread.engine.step if _thread.engine else None


def _after_token(is_finished: bool, state: Any, *_: Any, **__: Any) -> None:
    engine = _thread.engine
    if engine and (request := engine.requests.get(state.request_id)):
        tokens = len(state.initial_tokens) + len(state.generated_tokens)
        request.add_output(tokens - _prompt_tokens(state) - request.output)
        if is_finished:
            engine.end(state.request_id, is_cancelled=False)


def _after_cancelling(states: Any, _scheduler: Any) -> None:
    if engine := _thread.engine:
        for state in states:
            engine.end(state.request_id, is_cancelled=True)


def _on_failure(_processor: Any, _error: Any, state: Any) -> None:
    # One that had finished may be in a batch that fails.
    if (engine := _thread.engine) and state.status.name not in ("FINISHED", "FAILED"):
        _arrive(engine, state)
        engine.end(state.request_id, is_cancelled=True)


def _hooks(api: Any) -> list[Hook]:
    return [
        Hook(api.ContinuousBatchingManager, "_run_generation_loop", _on_loop),
        Hook(api.Scheduler, "add_waiting_request", _on_waiting),
        Hook(api.ContinuousBatchingIOs, "prepare_batch_tensors", _on_batch),
        Hook(api.ContinuousBatchProcessor, "_generation_step", _on_compute),
        Hook(api.RequestState, "update_and_check_completion", after=_after_token),
        Hook(api.Scheduler, "clear_cancelled_requests", after=_after_cancelling),
        Hook(api.ContinuousBatchProcessor, "_handle_request_error", _on_failure),
    ]


def attach(api: Any) -> None:
    """Every model imports this module, so the adapter waits for a manager to start."""
    manager: Any = getattr(api, "ContinuousBatchingManager", None)
    start = getattr(manager, "start", None)
    if start is None:
        return

    @functools.wraps(start)
    def install_and_start(*arguments: Any, **named: Any) -> Any:
        adapter.install(lambda: _hooks(api))
        return start(*arguments, **named)

    manager.start = install_and_start
