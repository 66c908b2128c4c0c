"""A DataLoader's worker augments each sample in Python. The fix does so with tensors."""

import torch
from torch.utils.data import DataLoader, Dataset
from training import FIXED, Trainer


def augment(index):
    if FIXED:
        return torch.arange(256.0).add(index).remainder(17)
    values = [0.0] * 256
    for shift in range(20):
        for i in range(256):
            values[i] = (i + index + shift) % 17.0
    return torch.tensor(values)


class Samples(Dataset):
    def __len__(self):
        return 64 * 260

    def __getitem__(self, index):
        return augment(index)


def main():
    trainer = Trainer()
    loader = DataLoader(
        Samples(), batch_size=64, num_workers=1, multiprocessing_context="fork"
    )
    for batch in loader:
        trainer.step(batch)
        trainer.step(batch)


main()
