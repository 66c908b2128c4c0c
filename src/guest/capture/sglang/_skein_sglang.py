"""Reports the requests and steps of SGLang's schedulers.

Each rank is a process with one scheduler, which runs its part of the model. The ranks
of a group have the same requests, and the first of them reports those.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from _skein_adapter import Adapter, Hook

if TYPE_CHECKING:
    from _skein_requests import Engine, Step

adapter = Adapter("sglang", "SGLang", "sglang.version", "0.5.9", "0.5.18")

_engine: Engine | None = None


def _engine_of(scheduler: Any) -> Engine:
    global _engine
    if _engine is None:
        ranks = getattr(scheduler, "ps", scheduler)
        _engine = adapter.engine(
            scheduler.server_args.served_model_name,
            is_on_cpu=scheduler.device == "cpu",
            leads=ranks.attn_tp_rank == ranks.attn_cp_rank == ranks.pp_rank == 0,
        )
    return _engine


def _on_queueing(scheduler: Any, req: Any, *_: Any, **__: Any) -> None:
    engine = _engine_of(scheduler)
    if request := engine.requests.get(req.rid):
        request.preempt()  # SGLang calls it retracting
    elif not req.rid.startswith("HEALTH_CHECK"):
        engine.arrive(req.rid, len(req.origin_input_ids))


def _tokens_of(scheduler: Any, batch: Any) -> list[int]:
    if batch.forward_mode.is_extend():
        return list(batch.extend_lens)
    if scheduler.spec_algorithm.is_none():
        return [1] * len(batch.reqs)
    return [scheduler.server_args.speculative_num_draft_tokens or 1] * len(batch.reqs)


def _on_batch(scheduler: Any, batch: Any, *_: Any, **__: Any) -> Step | None:
    engine = _engine_of(scheduler)
    for req in batch.reqs if engine.leads else ():
        if request := engine.requests.get(req.rid):
            request.run(req.cached_tokens)
            request.set_cached(req.cached_tokens)  # a later chunk may find more
    if batch.forward_mode.is_prebuilt():  # another server has computed the prompts
        return engine.begin_step([], [])
    ids = [req.rid for req in batch.reqs]
    return engine.begin_step(ids, _tokens_of(scheduler, batch))


def _on_sampling(scheduler: Any, batch_result: Any, *_: Any, **__: Any) -> Step | None:
    """With overlapped scheduling, the latest batch's sampling may be launched later."""
    is_due = batch_result is not None and batch_result.delay_sample_func is not None
    return _engine_of(scheduler).step if is_due else None


def _on_streaming(streamer: Any, reqs: Any, *_: Any, **__: Any) -> None:
    if _engine is None or not _engine.leads:
        return
    for req in reqs:
        request = _engine.requests.get(req.rid)
        if request is None:
            continue
        if streamer.is_generation:  # an embedding has a dummy token
            # Accepted drafts may reach past the stop.
            tokens = req.finished_len or len(req.output_ids)
            request.add_output(min(tokens, len(req.output_ids)) - request.output)
        if req.finished():
            is_cancelled = type(req.finished_reason).__name__ == "FINISH_ABORT"
            _engine.end(req.rid, is_cancelled)


def _on_sending(_sender: Any, output: Any, *_: Any, **__: Any) -> None:
    """This is all that comes of a request that is dropped from a queue."""
    if _engine and type(output).__name__ == "AbortReq":
        _engine.end(output.rid, is_cancelled=True)


def _hooks(module: Any) -> list[Hook]:
    scheduler = module.Scheduler
    # Later releases have moved these two out of the scheduler's module.
    streamer = getattr(module, "SchedulerOutputStreamer", scheduler)
    senders = "sglang.srt.managers.scheduler_components.output_sender"
    return [
        Hook(scheduler, "_add_request_to_queue", _on_queueing),
        Hook(scheduler, "run_batch", _on_batch),
        Hook(scheduler, "launch_batch_sample_if_needed", _on_sampling),
        Hook(streamer, "stream_output", _on_streaming),
        Hook(
            sys.modules.get(senders, module).SenderWrapper, "send_output", _on_sending
        ),
    ]


def attach(module: Any) -> None:
    adapter.install(lambda: _hooks(module))
