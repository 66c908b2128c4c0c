"""Pure Python: small calls, dictionaries, strings and JSON."""

import json
import sys


def score(record: dict[str, int]) -> int:
    return sum(value * value for value in record.values())


def main(rounds: int) -> None:
    text = json.dumps([{f"key {j}": i * j for j in range(8)} for i in range(50)])
    for _ in range(rounds):
        sorted(json.loads(text), key=score)


main(int(sys.argv[1]))
