"""The one training loop, for every method.

An epoch's random numbers and rates depend only on the seed and the epoch's number. So a run that
resumes from a checkpoint ends with the same weights as one that was never stopped.
"""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from castlist.core.errors import CastlistError
from castlist.core.progress import Progress, silent
from castlist.learn import ranks
from castlist.learn.checkpoint import Checkpoint, History
from castlist.learn.device import pick_device, seeded
from castlist.learn.schedule import Training

log = logging.getLogger(__name__)

Batch = TypeVar("Batch")
Batch_co = TypeVar("Batch_co", covariant=True)


class Batches(Protocol[Batch_co]):
    """A list or a `DataLoader`."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Batch_co]: ...


class Task(nn.Module, ABC, Generic[Batch]):
    """A method's networks, data and loss.

    Whatever must outlive an epoch is a parameter or a buffer, which checkpoints keep. Data goes in
    buffers with `persistent=False`, which move to the device and are not kept.
    """

    @abstractmethod
    def batches(self, epoch: int, random: np.random.Generator) -> Batches[Batch]:
        """Begin an epoch, counted from 0: set any curriculum. Every rank gets the same `random`."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor:
        """The whole batch's loss; `castlist.learn.ranks` shows how ranks divide the work."""

    def measure(self, epoch: int) -> Mapping[str, float]:
        """Figures for the history, taken after the epoch in evaluation mode, without gradients."""
        return {}


class DivergedError(CastlistError):
    """The loss or the weights stopped being finite."""


def train(
    task: Task[Any],
    settings: Training,
    *,
    seed: int = 0,
    device: str = "auto",
    checkpoint: Path | None = None,
    about: Mapping[str, object] | None = None,
    progress: Progress = silent,
    label: str = "epochs",
) -> History:
    """Train `task` in place, and leave it on the device in evaluation mode.

    Build the task inside `seeded(seed)`. The file `checkpoint` is written after each epoch, and
    resumed from if it exists. `about` holds what else makes this run what it is, such as the
    method's settings and a hash of the data: a checkpoint that differs in any of it is refused.
    """
    steps = _Steps(task, settings, pick_device(device))
    history: History = []
    store = None
    if checkpoint is not None:
        run = {**asdict(settings), "seed": seed, **(about or {})}
        store = Checkpoint(checkpoint, run, task, steps.optimiser, steps.scaler)
        history = store.restore()
    leads = ranks.rank() == 0
    if history and leads:
        log.info(
            "Resuming from %s, after epoch %d of %d", checkpoint, len(history), settings.epochs
        )
    for epoch in range(len(history), settings.epochs):
        with seeded(seed, epoch, ranks.rank()):
            batches = task.train().batches(epoch, np.random.default_rng([seed, epoch]))
            total = 0.0
            for step, batch in enumerate(batches, 1):
                total += steps.take(batch, settings.rate_at(epoch + (step - 0.5) / len(batches)))
                if not math.isfinite(total):
                    break
                if leads:
                    progress(label, epoch + step / len(batches), settings.epochs)
            if not (math.isfinite(total) and steps.finite()):
                kept = f"; {checkpoint} keeps epoch {epoch}" if store and history else ""
                raise DivergedError(
                    f"the loss diverged in epoch {epoch + 1}{kept}. Try a lower rate"
                )
            with torch.no_grad():
                figures = {key: float(value) for key, value in task.eval().measure(epoch).items()}
        history.append({"loss": total / max(len(batches), 1), **figures})
        if store and leads:
            store.save(history)
    task.eval()
    return history


class _Steps:
    """The optimiser, with what precision and ranks add to each of its steps."""

    def __init__(self, task: Task[Any], settings: Training, device: torch.device) -> None:
        cuda = device.type == "cuda"
        ranks.join(device)
        if cuda and ranks.world() > 1:
            nn.SyncBatchNorm.convert_sync_batchnorm(task)  # type: ignore[no-untyped-call]
        ranks.copy_first_rank(task.to(device))
        self.task, self.clip = task, settings.clip
        self.weights = [weight for weight in task.parameters() if weight.requires_grad]
        self.optimiser = _optimiser(self.weights, settings)
        self.precision = None
        if cuda and settings.mixed_precision:
            wide = torch.cuda.is_bf16_supported(including_emulation=False)
            self.precision = torch.bfloat16 if wide else torch.float16
        self.scaler = torch.amp.GradScaler(device.type, enabled=self.precision == torch.float16)

    def take(self, batch: object, rate: float) -> float:
        """Learn from one batch, and return its loss. One that is not finite changes no weight."""
        if self.precision:
            with torch.autocast("cuda", self.precision):
                loss = self.task.loss(batch)
        else:
            loss = self.task.loss(batch)
        value = ranks.average(loss).item()
        if math.isfinite(value) and loss.requires_grad:
            for weight in self.weights:
                weight.grad = None
            torch.autograd.backward(self.scaler.scale(loss))
            ranks.average_gradients(self.weights)
            if self.clip:
                self.scaler.unscale_(self.optimiser)
                nn.utils.clip_grad_norm_(self.weights, self.clip)
            self.optimiser.param_groups[0]["lr"] = rate
            self.scaler.step(self.optimiser)
            self.scaler.update()
        return value

    def finite(self) -> bool:
        """By their lengths: weights whose squares overflow are as useless as infinite ones."""
        return all(bool(weight.square().sum().isfinite()) for weight in self.weights)


def _optimiser(weights: list[nn.Parameter], settings: Training) -> torch.optim.Optimizer:
    common: dict[str, Any] = {"lr": settings.rate, "weight_decay": settings.weight_decay}
    if settings.optimiser == "sgd":
        return torch.optim.SGD(weights, momentum=settings.momentum, **common)
    adam = torch.optim.AdamW if settings.optimiser == "adamw" else torch.optim.Adam
    return adam(weights, betas=(settings.momentum, 0.999), fused=True, **common)
