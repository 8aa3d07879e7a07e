"""What is known of an embedder's scores before any collection is seen."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Calibration:
    """The `calibration` table of a role in `models.toml`.

    `threshold` is the makers' line between one person and two, in `metric`, where they give one.
    The linker starts from it, and then measures the collection. With none, it starts from a cosine
    of 0.35, which suits embedders that are trained to put strangers at right angles.
    """

    metric: Literal["cosine", "euclidean"] = "cosine"
    threshold: float | None = None
