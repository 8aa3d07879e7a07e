"""Training in several processes under `torchrun`. In one process, all of this does nothing.

Every rank sees the whole batch's row numbers, runs the network on its `share` of them, and
`gather`s the outputs. So each computes the loss of the joined batch, with every rank's negatives,
and `average_gradients` then gives the gradients that one process would have.
"""

import atexit
import os
import time
from collections.abc import Iterable
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn

Rows = TypeVar("Rows")


def rank() -> int:
    """This process's number. Only rank 0 should write files or report."""
    return int(os.environ.get("RANK", 0)) if world() > 1 else 0


def world() -> int:
    """How many processes train together."""
    return dist.get_world_size() if dist.is_available() and dist.is_initialized() else 1


def join(device: torch.device) -> None:
    """Meet the other ranks, if `torchrun` started any. They stay joined until the process ends."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and not dist.is_initialized():
        dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
        atexit.register(_leave)


def _leave() -> None:
    dist.destroy_process_group()
    # Gloo's threads may still be freeing tensors, and abort the process if Python ends under them.
    time.sleep(0.5)


def share(rows: Rows) -> Rows:
    """This rank's slice of a list, array or tensor. It may be empty."""
    ranks = world()
    if ranks == 1:
        return rows
    whole: Any = rows
    mine: Rows = whole[len(whole) * rank() // ranks : len(whole) * (rank() + 1) // ranks]
    return mine


def gather(rows: Tensor) -> Tensor:
    """Every rank's rows in rank order, which undoes `share`. Gradients flow back to their rank."""
    if world() == 1:
        return rows
    counts = torch.zeros(world(), dtype=torch.long, device=rows.device)
    counts[rank()] = len(rows)
    dist.all_reduce(counts)
    before, after = (
        rows.new_zeros((int(part.sum()), *rows.shape[1:]))
        for part in (counts[: rank()], counts[rank() + 1 :])
    )
    joined: Tensor = _Sum.apply(torch.cat([before, rows, after]))  # type: ignore[no-untyped-call]
    return joined


class _Sum(torch.autograd.Function):
    """A sum over the ranks, whose gradient is the sum of theirs."""

    @staticmethod
    def forward(ctx: Any, part: Tensor) -> Tensor:
        total = part.clone(memory_format=torch.contiguous_format)
        dist.all_reduce(total)
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return _Sum.forward(ctx, gradient)


def copy_first_rank(module: nn.Module) -> None:
    """Give every rank the weights and buffers of rank 0."""
    if world() > 1:
        for tensor in module.state_dict().values():
            dist.broadcast(tensor, 0)


def average(value: Tensor) -> Tensor:
    """The mean over the ranks, outside the graph."""
    return value.detach() if world() == 1 else _Sum.forward(None, value.detach()) / world()


def average_gradients(parameters: Iterable[nn.Parameter]) -> None:
    """One exchange for all gradients. Every rank must have used the same parameters."""
    if world() > 1:
        gradients = [weight.grad for weight in parameters if weight.grad is not None]
        mean = average(torch.cat([gradient.flatten() for gradient in gradients]))
        parts = torch.split(mean, [gradient.numel() for gradient in gradients])
        for gradient, part in zip(gradients, parts, strict=True):
            gradient.copy_(part.view_as(gradient))
