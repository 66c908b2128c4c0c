"""Runs the stand-in for vLLM: a scheduler here, and a process for each worker."""

import itertools
import multiprocessing
from collections import deque
from types import SimpleNamespace

import scenario


def work(config, pipe):
    from vllm.v1.worker.cpu_worker import CPUWorker
    from vllm.v1.worker.gpu_worker import Worker

    is_on_cpu = config.device_config.device_type == "cpu"
    worker = CPUWorker(config) if is_on_cpu else Worker(config)
    if is_on_cpu:
        tokens = {"_warmup_0_": 8}
        worker.execute_model(SimpleNamespace(num_scheduled_tokens=tokens, sampled=[]))
    while step := pipe.recv():
        output = worker.execute_model(step)
        pipe.send(worker.sample_tokens(None) if output is None else output)


def serve(options, config, pipes):
    from vllm.v1.core.sched.scheduler import Request, RequestStatus, Scheduler

    jobs = scenario.JOBS
    if options.stop_string:
        jobs = [*jobs, scenario.Job("stopped", 4, 500, aborted=8, stops=True)]
    scheduler = Scheduler(config, options.drafts)
    in_flight = deque()
    for now in itertools.count():
        for job in jobs:
            if job.arrives == now:
                scheduler.add_request(Request(job))
            if job.aborted == now:
                scheduler.finish_requests(job.id, RequestStatus.FINISHED_ABORTED)
        if not scheduler.requests and all(job.arrives < now for job in jobs):
            return scheduler.ledger
        in_flight.append(scheduler.schedule())
        for pipe in pipes:
            pipe.send(in_flight[-1])
        if len(in_flight) > options.overlap:
            outputs = [pipe.recv() for pipe in pipes]
            scheduler.update_from_output(in_flight.popleft(), outputs[0])


def main():
    options = scenario.options()
    config = SimpleNamespace(
        model_config=SimpleNamespace(served_model_name="tiny"),
        device_config=SimpleNamespace(device_type=options.device),
        parallel_config=SimpleNamespace(distributed_executor_backend="mp"),
    )
    context = multiprocessing.get_context("spawn")
    ends = [context.Pipe() for _ in range(options.ranks)]
    workers = [context.Process(target=work, args=(config, end)) for _, end in ends]
    for worker, (_, end) in zip(workers, ends):
        worker.start()
        end.close()  # so that a worker's death is an error here, and no endless wait
    try:
        serve(options, config, [end for end, _ in ends]).print()
    finally:
        for (end, _), worker in zip(ends, workers):
            end.send(None)
            worker.join()


if __name__ == "__main__":
    main()
