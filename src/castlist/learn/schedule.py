"""The trainer's settings: how long, with which optimiser, and at what rate. Needs no PyTorch."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Lt

from castlist.core.settings import Positive, Weight, Whole


@dataclass(frozen=True)
class Training:
    """One run of the trainer. The batch's size and make-up belong to the method."""

    epochs: Whole = 30
    optimiser: Literal["adam", "adamw", "sgd"] = "adam"
    rate: Positive = 3e-4
    schedule: Literal["constant", "cosine", "exponential"] = "constant"
    final_rate: Weight = 0.0
    """Where a cosine or exponential schedule ends."""
    warmup: Weight = 0.0
    """Epochs over which the rate first rises from zero."""
    momentum: Annotated[float, Ge(0), Lt(1)] = 0.9
    """SGD's momentum, or Adam's first beta."""
    weight_decay: Weight = 0.0
    clip: Weight = 0.0
    """The longest gradient; 0 leaves it alone."""
    mixed_precision: bool = True
    """On CUDA only."""

    def __post_init__(self) -> None:
        if self.schedule == "exponential" and not self.final_rate:
            raise ValueError("an exponential schedule needs a final_rate above 0")

    def rate_at(self, epochs_done: float) -> float:
        """A function of the position alone, so that a resumed run has no scheduler to restore."""
        done = epochs_done / max(self.epochs, 1)
        rate = self.rate
        if self.schedule == "cosine":
            rate += (self.final_rate - rate) * (1 - math.cos(math.pi * done)) / 2
        elif self.schedule == "exponential":
            rate *= (self.final_rate / rate) ** done
        return rate * epochs_done / self.warmup if epochs_done < self.warmup else rate
