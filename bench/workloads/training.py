"""training.py [PROFILE]: trains one of three small models on one thread of the CPU, for
each line of input. The line is the model's number, and the answer the nanoseconds of a step.

With PROFILE it trains under torch.profiler, which writes there. The answer then goes on
with the nanoseconds of a step and its share of the writing, and with the bytes written.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

import torch  # type: ignore[import-not-found]

nn = torch.nn
STEPS = 10


def perceptron(inputs: int, width: int) -> Any:
    return nn.Sequential(
        nn.Linear(inputs, width),
        nn.ReLU(),
        nn.Linear(width, width),
        nn.ReLU(),
        nn.Linear(width, 10),
    )


def convolutional() -> Any:
    return nn.Sequential(
        nn.Conv2d(1, 16, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(16, 32, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(800, 10),
    )


def loop_of(model: Any, shape: tuple[int, ...]) -> Callable[[], float]:
    # So slow a rate that the gradients never become denormal numbers.
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-6)
    inputs, labels = torch.randn(64, *shape), torch.randint(10, (64,))

    def train(count: int) -> float:
        started = time.perf_counter_ns()
        for _ in range(count):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(inputs), labels).backward()
            optimizer.step()
        return (time.perf_counter_ns() - started) / count

    train(3)
    return lambda: train(STEPS)


def profiled(loop: Callable[[], float], path: str) -> tuple[float, float, int]:
    started = time.perf_counter_ns()
    with torch.profiler.profile(record_shapes=True, profile_memory=True) as profile:
        in_loop = loop()
    profile.export_chrome_trace(path)
    return in_loop, (time.perf_counter_ns() - started) / STEPS, os.path.getsize(path)


def main() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)
    loops = [
        loop_of(convolutional(), (1, 28, 28)),
        loop_of(perceptron(784, 512), (784,)),
        loop_of(perceptron(16, 8), (16,)),
    ]
    for line in sys.stdin:
        loop = loops[int(line)]
        print(*profiled(loop, sys.argv[1]) if sys.argv[1:] else [loop()], flush=True)


main()
