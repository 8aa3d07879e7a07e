"""From a batch's row numbers to this rank's tensors.

All that is random in a batch comes from its own seed, so neither the number of ranks nor that of
workers changes what is learnt.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from castlist.core.arrays import Ints
from castlist.core.errors import CastlistError
from castlist.joint.card import Modality
from castlist.learn import ranks
from castlist.learn.examples import Examples
from castlist.learn.recipe import Augment, Recipe
from castlist.learn.trainer import Batches

_VALIDATION_BATCH = 64


class Plan(NamedTuple):
    """Which samples make a batch, and each one's video or identity."""

    rows: dict[Modality, Ints]
    labels: Ints


class Batch(NamedTuple):
    inputs: dict[Modality, Tensor]
    """This rank's share."""
    labels: Tensor
    chance: Tensor
    """A uniform random number for each label."""


@dataclass(eq=False)
class _Loading(Dataset[Batch | CastlistError]):
    examples: Examples
    plans: list[Plan]
    shares: list[range]
    augment: Augment
    seed: int

    def __len__(self) -> int:
        return len(self.plans)

    def __getitem__(self, index: int) -> Batch | CastlistError:
        plan, random = self.plans[index], np.random.default_rng([self.seed, index])
        try:
            inputs = {
                side: self.examples.sources[side].load(
                    rows, self.shares[index], self.augment, random
                )
                for side, rows in plan.rows.items()
            }
        except CastlistError as error:
            return error  # raised in a worker, it would arrive with a traceback in its message
        return Batch(
            {side: torch.from_numpy(array) for side, array in inputs.items()},
            torch.as_tensor(plan.labels, dtype=torch.long),
            torch.from_numpy(random.random(len(plan.labels))),
        )


@dataclass(frozen=True)
class _Feed:
    loader: DataLoader[Batch | CastlistError]

    def __len__(self) -> int:
        return len(self.loader)

    def __iter__(self) -> Iterator[Batch]:
        for batch in self.loader:
            if isinstance(batch, CastlistError):
                raise batch
            yield batch


def feed(
    examples: Examples, plans: list[Plan], recipe: Recipe, random: np.random.Generator
) -> Batches[Batch]:
    shares = [ranks.share(range(len(plan.labels))) for plan in plans]
    loading = _Loading(examples, plans, shares, recipe.augment, int(random.integers(2**63)))
    workers = recipe.workers if recipe.end_to_end else 0
    # Spawned, because a fork would inherit ONNX Runtime's and CUDA's threads.
    context = "spawn" if workers else None
    return _Feed(DataLoader(loading, None, num_workers=workers, multiprocessing_context=context))


def in_order(examples: Examples, rows: dict[Modality, Ints], recipe: Recipe) -> Batches[Batch]:
    """These samples as they are, and the same every time."""
    count = len(rows["face"])
    plans = [
        Plan({side: chosen[part] for side, chosen in rows.items()}, part)
        for part in np.array_split(np.arange(count), max(count // _VALIDATION_BATCH, 1))
    ]
    plain = Augment(flip=False, brightness=0, saturation=0, seconds=recipe.augment.seconds)
    return feed(examples, plans, replace(recipe, augment=plain), np.random.default_rng(0))
