"""llama_turns.py FOLDER TURNS THREADS RECORD...: loads llama-server alone, and after the words
RECORD. For each turn it prints the tokens a second of the two.

They take short turns, since a machine's speed drifts by more than Skein costs.
"""

import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests/capture/llama"))

from llama_server import Server, text_of, write_model  # type: ignore[import-not-found]

CLIENTS = 4

folder, turns, threads = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
model = folder / "model.gguf"
write_model(model, width=512, layers=8)
options = ["--device", "none", "--threads", threads, "--parallel", str(CLIENTS)]
options += ["--cache-ram", "0"]


def speed_of(server: Server, turn: int) -> float:
    jobs = [(text_of(16, CLIENTS * turn + n), 32) for n in range(CLIENTS)]
    started = time.monotonic()
    answers = server.complete_all(jobs, CLIENTS)
    taken = time.monotonic() - started
    # Its threads spin for a while after their last step.
    time.sleep(0.05)
    return float(sum(answer["tokens_predicted"] for answer in answers) / taken)


with (
    Server(model, options, folder / "alone.log") as alone,
    Server(model, options, folder / "recorded.log", sys.argv[4:]) as recorded,
):
    for turn in range(turns):
        order = (alone, recorded) if turn % 2 == 0 else (recorded, alone)
        speeds = {server: speed_of(server, turn) for server in order}
        print(speeds[alone], speeds[recorded])
