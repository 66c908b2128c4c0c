"""Reports the requests of vLLM's scheduler, and the steps of its workers.

These are often different processes, so a step names its requests by their ids.
"""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from _skein_adapter import Adapter, Hook

if TYPE_CHECKING:
    from _skein_requests import Engine, Step

adapter = Adapter("vllm", "vLLM", "vllm.version", "0.10.1", "0.23.0")


def _engine_of(owner: Any, is_scheduler: bool) -> Engine:
    """A process may have several schedulers and workers, so each keeps its own."""
    engine: Engine | None = vars(owner).get("_skein_engine")
    if engine is None:
        config = owner.vllm_config
        engine = owner._skein_engine = adapter.engine(
            config.model_config.served_model_name,
            is_on_cpu=config.device_config.device_type == "cpu",
            leads=is_scheduler and not _is_copy(config.parallel_config),
        )
    return engine


def _is_copy(parallel: Any) -> bool:
    """Under torchrun every rank has a scheduler, and they have the same requests."""
    if parallel.distributed_executor_backend != "external_launcher":
        return False
    ranks = parallel.tensor_parallel_size * parallel.pipeline_parallel_size
    return bool(parallel.rank % ranks)


def _after_receiving(_result: None, request: Any, *_: Any, **__: Any) -> None:
    """The scheduler hears of a request only between two steps, which may be far later."""
    request._skein_received = time.monotonic_ns()


def _on_adding(scheduler: Any, request: Any) -> None:
    age = int((time.time() - request.arrival_time) * 1e9)
    headers = getattr(request, "trace_headers", None) or {}
    _engine_of(scheduler, True).arrive(
        request.request_id,
        request.num_prompt_tokens,
        started=time.monotonic_ns() - age,
        queued=getattr(request, "_skein_received", None),
        traceparent=headers.get("traceparent"),
    )


def _after_scheduling(output: Any, scheduler: Any, *_: Any, **__: Any) -> None:
    requests = _engine_of(scheduler, True).requests
    for request_id, tokens in output.num_scheduled_tokens.items():
        request = requests.get(request_id)
        if request and (request.is_preempted or not request.was_admitted):
            # The scheduler already counts this step's tokens as computed.
            request.run(scheduler.requests[request_id].num_computed_tokens - tokens)

    # Only those that have left its list of running requests can have been preempted.
    running = set(scheduler.running)
    for gone in vars(scheduler).get("_skein_running", running) - running:
        if gone.status.name == "PREEMPTED" and gone.request_id in requests:
            requests[gone.request_id].preempt()
    scheduler._skein_running = running


def _after_output(
    result: Any, scheduler: Any, request: Any, *_: Any, **__: Any
) -> None:
    """The result has the tokens that were kept: no rejected draft, none after a stop."""
    if traced := _engine_of(scheduler, True).requests.get(request.request_id):
        traced.add_output(len(result[0]))


def _on_freeing(scheduler: Any, request: Any, *_: Any, **__: Any) -> None:
    status = request.status.name
    is_cancelled = status in ("FINISHED_ABORTED", "FINISHED_ERROR", "FINISHED_IGNORED")
    # The front end finds stop strings, and ends the request by the same call as an abort.
    has_stops = getattr(request.sampling_params, "stop", None)
    if status == "FINISHED_ABORTED" and has_stops and request.num_output_tokens > 0:
        is_cancelled = False
    _engine_of(scheduler, True).end(request.request_id, is_cancelled)
    vars(scheduler).get("_skein_running", set()).discard(request)


def _on_executing(
    worker: Any, scheduler_output: Any, *_: Any, **__: Any
) -> Step | None:
    tokens = scheduler_output.num_scheduled_tokens
    first = next(iter(tokens), "")
    if first.startswith("_") and "_warmup_" in first:
        tokens = {}  # the worker made them up, to compile its kernels
    return _engine_of(worker, False).begin_step(tokens, tokens.values())


def _on_sampling(worker: Any, *_: Any, **__: Any) -> Step | None:
    return _engine_of(worker, False).step


def _hooks(module: Any) -> list[Hook]:
    if module.__name__ == "vllm.v1.core.sched.scheduler":
        scheduler = module.Scheduler
        return [
            Hook(module.Request, "__init__", after=_after_receiving),
            Hook(scheduler, "add_request", _on_adding),
            Hook(scheduler, "schedule", after=_after_scheduling),
            Hook(scheduler, "_update_request_with_output", after=_after_output),
            Hook(scheduler, "_free_request", _on_freeing),
        ]
    if module.__name__ == "vllm.core.scheduler":
        return []  # of the former engine, and watched so that old releases get a finding
    is_cpus = module.__name__.endswith("cpu_worker")
    worker = module.CPUWorker if is_cpus else module.Worker
    hooks = [Hook(worker, "execute_model", _on_executing)]
    if hasattr(worker, "sample_tokens"):  # formerly a part of execute_model
        hooks.append(Hook(worker, "sample_tokens", _on_sampling))
    return hooks


def attach(module: Any) -> None:
    adapter.install(lambda: _hooks(module))
