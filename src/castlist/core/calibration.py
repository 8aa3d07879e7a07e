"""What is known of an embedder's scores before any collection is seen."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Calibration:
    """The `calibration` table of a role in `models.toml`.

    `threshold` is the makers' line between one person and two, in `metric`, where they give one.
    """

    metric: Literal["cosine", "euclidean"] = "cosine"
    threshold: float | None = None
