#!/usr/bin/python3
"""A task like `where` that also sums 1, 2, ... over its job, as a training script would start."""
import os

import torch
import torch.distributed as distributed

distributed.init_process_group("gloo")
total = torch.tensor([distributed.get_rank() + 1])
distributed.all_reduce(total)
print(f"{distributed.get_rank()} {os.environ['SLURMD_NODENAME']} {os.environ['LAMA_CPUS']}={total.item()}\n", end="")
