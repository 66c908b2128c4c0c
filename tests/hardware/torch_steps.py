"""A few steps of training on a GPU. With a path, torch.profiler writes their trace there."""

import contextlib
import sys

import torch

model = torch.nn.Sequential(*(torch.nn.Linear(4096, 4096) for _ in range(4)))
profile = torch.profiler.profile() if len(sys.argv) > 1 else None
with profile or contextlib.nullcontext():
    model.cuda()
    for _ in range(20):
        model(torch.ones(4096, 4096).cuda()).sum().backward()
    torch.cuda.synchronize()
if profile:
    profile.export_chrome_trace(sys.argv[1])
