"""training.py DEVICE [PROFILE]: trains one of three models for each line of input. The
line is the model's number, and the answer the nanoseconds of a step. DEVICE is cuda, or cpu
for one thread.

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


def transformer() -> Any:
    layer = nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True)
    return nn.Sequential(nn.TransformerEncoder(layer, 6), nn.Flatten()).bfloat16()


def loop_of(
    model: Any, shape: tuple[int, ...], reads_loss: bool = False
) -> Callable[[], float]:
    # So slow a rate that the gradients never become denormal numbers.
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-6)
    inputs = torch.randn(shape, dtype=next(model.parameters()).dtype)
    labels = torch.randint(10, shape[:1])

    def train(count: int) -> float:
        started = time.perf_counter_ns()
        for _ in range(count):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(model(inputs), labels)
            loss.backward()
            optimizer.step()
            if reads_loss:
                loss.item()
        if inputs.is_cuda:
            torch.cuda.synchronize()
        return (time.perf_counter_ns() - started) / count

    train(3)
    return lambda: train(STEPS)


def loops_on(device: str) -> list[Callable[[], float]]:
    with torch.device(device):
        if device == "cuda":
            return [
                loop_of(transformer(), (32, 512, 1024)),
                loop_of(transformer(), (1, 64, 1024)),
                loop_of(perceptron(16, 8), (64, 16), reads_loss=True),
            ]
        return [
            loop_of(convolutional(), (64, 1, 28, 28)),
            loop_of(perceptron(784, 512), (64, 784)),
            loop_of(perceptron(16, 8), (64, 16)),
        ]


def profiled(loop: Callable[[], float], path: str) -> tuple[float, float, int]:
    started = time.perf_counter_ns()
    with torch.profiler.profile(record_shapes=True, profile_memory=True) as profile:
        in_loop = loop()
    profile.export_chrome_trace(path)
    return in_loop, (time.perf_counter_ns() - started) / STEPS, os.path.getsize(path)


def main() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)
    loops = loops_on(sys.argv[1])
    for line in sys.stdin:
        loop = loops[int(line)]
        print(*profiled(loop, sys.argv[2]) if sys.argv[2:] else [loop()], flush=True)


main()
