"""A small model, whose step spreads its time over several layers and functions."""

import sys

import torch
from torch import nn

FIXED = sys.argv[1:] == ["fixed"]


class Trainer:
    def __init__(self):
        torch.set_num_threads(1)
        self.model = nn.Sequential(
            nn.Linear(256, 512),
            nn.GELU(),
            nn.LayerNorm(512),
            nn.Linear(512, 256),
            nn.Tanh(),
        )

    def step(self, batch):
        loss = (self.model(batch) - batch).square().mean()
        loss.backward()
        with torch.no_grad():
            for parameter in self.model.parameters():
                parameter -= 0.01 * parameter.grad
                parameter.grad = None
