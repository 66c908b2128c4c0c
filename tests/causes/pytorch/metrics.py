"""Works out a metric element by element, in thousands of tiny operators. The fix uses one."""

import torch
from training import FIXED, Trainer


def count_positive(batch):
    if FIXED:
        return int((batch[:, :100] > 0).sum())
    count = 0
    for row in range(64):
        for column in range(100):
            count += int(batch[row, column] > 0)
    return count


def main():
    trainer = Trainer()
    for _ in range(130):
        batch = torch.randn(256, 256)
        trainer.step(batch)
        count_positive(batch)


main()
