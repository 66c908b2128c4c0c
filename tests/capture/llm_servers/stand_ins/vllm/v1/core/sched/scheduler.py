import enum
import time
from types import SimpleNamespace

import scenario

RequestStatus = enum.Enum(
    "RequestStatus", "WAITING RUNNING PREEMPTED FINISHED_LENGTH_CAPPED FINISHED_ABORTED"
)


class Request:
    def __init__(self, job):
        self.job = job
        self.request_id = job.id
        self.arrival_time = time.time() - 0.05
        self.trace_headers = None
        self.sampling_params = SimpleNamespace(stop=["."] if job.stops else [])
        self.status = RequestStatus.WAITING
        self.num_prompt_tokens = job.prompt
        self.num_computed_tokens = self.num_output_tokens = 0
        self.to_prefill = job.prompt
        self.resumes = 0


class Scheduler:
    def __init__(self, vllm_config, drafts):
        self.vllm_config = vllm_config
        self.drafts = drafts
        self.requests, self.waiting, self.running = {}, [], []
        self.ledger = scenario.Ledger()
        self.step = 0

    def add_request(self, request):
        self.ledger.open(request.job)
        self.requests[request.request_id] = request
        self.waiting.append(request)

    def schedule(self):
        for request in [r for r in self.running if r.job.preempted == self.step]:
            self.preempt(request)
        for request in [r for r in self.waiting if r.resumes <= self.step]:
            self.admit(request)
        tokens, sampled = {}, []
        for request in self.running:
            left = request.to_prefill - request.num_computed_tokens
            count = min(left, scenario.CHUNK) if left > 0 else 1 + self.drafts
            tokens[request.request_id] = count
            request.num_computed_tokens += count
            self.ledger[request.request_id]["weight"] += count
            if left <= count:
                # The last draft is rejected.
                kept = 1 if left > 0 else max(self.drafts, 1)
                sampled.append((request.request_id, kept))
        self.step += 1
        return SimpleNamespace(num_scheduled_tokens=tokens, sampled=sampled)

    def admit(self, request):
        self.waiting.remove(request)
        self.running.append(request)
        if request.status == RequestStatus.WAITING:
            request.num_computed_tokens = request.job.cached
            self.ledger[request.request_id]["cached_tokens"] = request.job.cached
        request.status = RequestStatus.RUNNING

    def preempt(self, request):
        self.running.remove(request)
        self.waiting.append(request)
        request.status = RequestStatus.PREEMPTED
        request.num_computed_tokens = 0
        request.to_prefill = request.num_prompt_tokens + request.num_output_tokens
        request.resumes = self.step + 3
        self.ledger[request.request_id]["preemptions"] += 1

    def update_from_output(self, scheduler_output, model_runner_output):
        for request_id, tokens in model_runner_output.items():
            if request := self.requests.get(request_id):
                _, has_stopped = self._update_request_with_output(request, tokens)
                if has_stopped:
                    status = RequestStatus.FINISHED_LENGTH_CAPPED
                    self.finish_requests(request_id, status)

    def _update_request_with_output(self, request, new_token_ids):
        del new_token_ids[request.job.tokens - request.num_output_tokens :]
        request.num_output_tokens += len(new_token_ids)
        self.ledger[request.request_id]["output_tokens"] = request.num_output_tokens
        has_stopped = request.num_output_tokens == request.job.tokens
        if scenario.has_fault("result") and self.step > 5:
            return Unfit(), has_stopped
        return new_token_ids, has_stopped

    def finish_requests(self, request_id, status):
        request = self.requests[request_id]
        (self.running if request in self.running else self.waiting).remove(request)
        request.status = status
        is_aborted = status == RequestStatus.FINISHED_ABORTED and not request.job.stops
        self.ledger[request_id]["cancelled"] = int(is_aborted)
        self._free_request(request)

    def _free_request(self, request):
        del self.requests[request.request_id]


class Unfit:
    def __len__(self):
        raise ValueError(scenario.SECRET)
