"""It has the layout of release 0.5.9 if the version says so, and otherwise of 0.5.18."""

import enum
from collections import deque
from dataclasses import dataclass
from types import SimpleNamespace

import scenario
from sglang.version import __version__

IS_OLD = __version__ == "0.5.9"


@dataclass
class AbortReq:
    rid: str


class FINISH_ABORT:
    pass


class FINISH_LENGTH:
    pass


class ForwardMode(enum.Enum):
    EXTEND, DECODE = range(2)

    def is_extend(self):
        return self == ForwardMode.EXTEND

    def is_prebuilt(self):
        return False


class Req:
    def __init__(self, job):
        self.job = job
        self.rid = job.id
        self.origin_input_ids = [7] * job.prompt
        self.output_ids = []
        self.cached_tokens = self.resumes = 0
        self.to_prefill = job.prompt - job.cached
        self.finished_reason = self.finished_len = self.to_finish = None

    def finished(self):
        return self.finished_reason is not None


class Streamer:
    is_generation = True

    def stream_output(self, reqs, return_logprob):
        for req in reqs:
            self.ledger[req.rid].update(
                output_tokens=len(req.output_ids[: req.finished_len]),
                cancelled=int(isinstance(req.finished_reason, FINISH_ABORT)),
            )


if IS_OLD:

    class SenderWrapper:
        def __init__(self, ledger):
            self.ledger = ledger

        def send_output(self, output, recv_obj=None):
            self.ledger[output.rid]["cancelled"] = 1

else:
    from .scheduler_components import output_sender

    class SchedulerOutputStreamer(Streamer):
        def __init__(self, ledger):
            self.ledger = ledger


class Scheduler(Streamer if IS_OLD else object):
    def __init__(self, options, rank):
        self.options = options
        self.ledger = scenario.Ledger()
        ranks = {"attn_tp_rank": rank, "attn_cp_rank": 0, "pp_rank": 0}
        if IS_OLD:
            vars(self).update(ranks)
            self.streamer, self.sender = self, SenderWrapper(self.ledger)
        else:
            self.ps = SimpleNamespace(**ranks)
            self.streamer = SchedulerOutputStreamer(self.ledger)
            self.sender = output_sender.SenderWrapper(self.ledger)
        self.server_args = SimpleNamespace(
            served_model_name="tiny", speculative_num_draft_tokens=options.drafts + 1
        )
        self.spec_algorithm = SimpleNamespace(is_none=lambda: options.drafts == 0)
        self.device = options.device
        self.model = scenario.open_device(options.device)
        self.waiting_queue, self.running = [], []

    def event_loop(self):
        results = deque()
        now = 0
        while now <= 20 or self.waiting_queue or self.running or results:
            self.process_input_requests(now)
            batch, result = self.get_next_batch_to_run(now), None
            if batch:
                result = self.run_batch(batch)
                results.append((batch, result))
            if len(results) > (self.options.overlap and batch is not None):
                self.process_batch_result(*results.popleft())
            self.launch_batch_sample_if_needed(result)
            now += 1

    def process_input_requests(self, now):
        for job in scenario.JOBS:
            if job.arrives == now:
                self.ledger.open(job)
                self._add_request_to_queue(Req(job))
        for req in [each for each in self.waiting_queue if each.job.aborted == now]:
            self.waiting_queue.remove(req)
            req.finished_reason = FINISH_ABORT()
            self.sender.send_output(AbortReq(req.rid), req)
        for req in list(self.running):
            if req.job.aborted == now:
                req.to_finish = FINISH_ABORT()
            if req.job.preempted == now:
                self.running.remove(req)
                req.to_prefill = req.job.prompt + len(req.output_ids)
                req.resumes = now + 3
                self.ledger[req.rid]["preemptions"] += 1
                self._add_request_to_queue(req, is_retracted=True)

    def _add_request_to_queue(self, req, is_retracted=False):
        self.waiting_queue.append(req)

    def get_next_batch_to_run(self, now):
        for req in [each for each in self.waiting_queue if each.resumes <= now]:
            self.waiting_queue.remove(req)
            self.running.append(req)
            req.cached_tokens = self.ledger[req.rid]["cached_tokens"] = req.job.cached
        self.running = [req for req in self.running if not req.finished()]
        if reqs := [req for req in self.running if req.to_prefill > 0]:
            mode = ForwardMode.EXTEND
            lengths = [min(req.to_prefill, scenario.CHUNK) for req in reqs]
        else:
            reqs, mode = list(self.running), ForwardMode.DECODE
            lengths = [self.options.drafts + 1] * len(reqs)
        for req, length in zip(reqs, lengths):
            self.ledger[req.rid]["weight"] += length
            req.to_prefill = max(req.to_prefill - length, 0)
        if not reqs:
            return None
        return SimpleNamespace(
            reqs=reqs,
            forward_mode=mode,
            extend_lens=lengths if mode.is_extend() else None,
            sampled=[req for req in reqs if req.to_prefill == 0],
        )

    def run_batch(self, batch):
        self.model.compute()
        if self.options.overlap:
            return SimpleNamespace(delay_sample_func=self.model.compute)
        self.model.compute()
        return SimpleNamespace(delay_sample_func=None)

    def launch_batch_sample_if_needed(self, batch_result):
        if batch_result is not None and batch_result.delay_sample_func is not None:
            batch_result.delay_sample_func()

    def process_batch_result(self, batch, result):
        kept = 1 if batch.forward_mode.is_extend() else max(self.options.drafts, 1)
        reqs = [req for req in batch.sampled if req in self.running]
        for req in [each for each in reqs if not each.finished()]:
            req.output_ids += [7] * kept
            req.finished_reason = req.to_finish
            if len(req.output_ids) >= req.job.tokens:
                req.finished_reason, req.finished_len = FINISH_LENGTH(), req.job.tokens
        self.streamer.stream_output(batch.reqs, False)


if scenario.has_fault("method"):
    Scheduler.launch = Scheduler.run_batch
    del Scheduler.run_batch
    Scheduler.__getattr__ = lambda self, name: {"run_batch": self.launch}[name]
