"""Where PyTorch runs, and with which random numbers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from castlist.core.errors import CastlistError, UsageError


def pick_device(asked: str = "auto") -> torch.device:
    """`auto`, `cpu` or `cuda`. Under `torchrun`, each rank gets its own GPU."""
    if asked not in ("auto", "cpu", "cuda"):
        raise UsageError(f"unknown device {asked!r}: choose auto, cpu or cuda")
    if asked == "cpu" or (asked == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise CastlistError(f"CUDA was asked for, but PyTorch {torch.__version__} {cause}")
    index, count = int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count()
    if index >= count:
        raise CastlistError(f"rank {index} has no GPU: this machine has {count}")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


@contextmanager
def seeded(*seeds: int) -> Iterator[None]:
    """Fix PyTorch's random numbers inside the block, and give the caller's back afterwards."""
    in_use = torch.cuda.is_initialized()  # type: ignore[no-untyped-call]
    gpus = [torch.cuda.current_device()] if in_use else []
    with torch.random.fork_rng(gpus), torch.backends.cudnn.flags(enabled=True, deterministic=True):
        torch.manual_seed(int(np.random.SeedSequence(seeds).generate_state(1)[0]))
        yield
