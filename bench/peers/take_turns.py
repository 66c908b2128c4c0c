"""take_turns.py DEVICE TURNS PROFILE RECORD...: runs training.py alone, after the words
RECORD, and under torch.profiler. For each model and turn it prints their answers in that
order.

The three take short turns, since a machine's speed drifts by more than Skein costs.
"""

import os
import subprocess
import sys
from pathlib import Path

MODELS = 3

# Otherwise it is luck whether a process gives its heap back and faults it in at each step.
os.environ["MALLOC_TRIM_THRESHOLD_"] = str(1 << 30)
os.environ["MALLOC_MMAP_THRESHOLD_"] = str(1 << 25)
os.environ["OMP_NUM_THREADS"] = "1"

device, turns, profile, *record = sys.argv[1:]
script = Path(__file__).parents[1] / "workloads/training.py"
training = [sys.executable, str(script), device]
workers = [
    subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    for command in (training, record + training, [*training, profile])
]


def answer_of(worker: "subprocess.Popen[str]", model: int) -> str:
    assert worker.stdin is not None and worker.stdout is not None
    print(model, file=worker.stdin, flush=True)
    return str(worker.stdout.readline()).strip()


for model in range(MODELS):
    for _ in range(int(turns)):
        print(*(answer_of(worker, model) for worker in workers))
for worker in workers:
    worker.communicate()
sys.exit(any(worker.returncode != 0 for worker in workers))
