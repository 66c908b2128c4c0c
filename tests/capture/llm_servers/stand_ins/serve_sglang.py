"""Runs the stand-in for SGLang: a process with a scheduler for each rank."""

import multiprocessing
import sys

import scenario


def run_rank(options, rank, barrier):
    from sglang.srt.managers.scheduler import Scheduler

    class InStep(Scheduler):
        """Real ranks are kept in step by what they send each other."""

        def process_input_requests(self, now):
            barrier.wait(timeout=120)
            super().process_input_requests(now)
            barrier.wait(timeout=120)

    scheduler = InStep(options, rank)
    scheduler.event_loop()
    if rank == 0:
        scheduler.ledger.print()


def main():
    options = scenario.options()
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(options.ranks)
    ranks = [
        context.Process(target=run_rank, args=(options, rank, barrier))
        for rank in range(options.ranks)
    ]
    for rank in ranks:
        rank.start()
    for rank in ranks:
        rank.join()
    sys.exit(any(rank.exitcode for rank in ranks))


if __name__ == "__main__":
    main()
