"""Ridge canonical correlation analysis, with a weight for each pair."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats

_MOST_AXES = 160
"""Of each side. Those of less variance are noise that any useful ridge would drown."""


class Canonical(NamedTuple):
    """Each side's directions as columns, strongest first, and their strengths from 1 down."""

    face: Floats
    voice: Floats
    strengths: Floats

    def scaled(self, power: float, width: int) -> tuple[Floats, Floats]:
        """The first `width` directions, each counting as its strength to this power."""
        scale = self.strengths[:width] ** power
        return self.face[:, :width] * scale, self.voice[:, :width] * scale


@dataclass(frozen=True, eq=False)
class Spread:
    """One side's mean, and its principal axes with their variances, largest first."""

    mean: Floats
    axes: Floats
    variances: Floats

    @classmethod
    def of(cls, vectors: Floats, weights: Floats) -> "Spread":
        """`weights` add up to 1."""
        mean = weights @ vectors
        scaled = (vectors - mean) * np.sqrt(weights)[:, None]
        variances, axes = np.linalg.eigh(scaled.T @ scaled)
        kept = slice(None, -_MOST_AXES - 1, -1)
        return cls(mean, np.ascontiguousarray(axes[:, kept]), np.maximum(variances[kept], 1e-12))

    def whitening(self, ridge: float) -> Floats:
        scales: Floats = (self.variances + ridge * self.variances.sum()) ** -0.5
        return scales


class Cca:
    """The costly part, done once, after which each ridge costs one small SVD."""

    def __init__(self, faces: Floats, voices: Floats, weights: Floats) -> None:
        weights = (weights / weights.sum()).astype(np.float32)
        self.face, self.voice = Spread.of(faces, weights), Spread.of(voices, weights)
        cross = ((faces - self.face.mean) * weights[:, None]).T @ (voices - self.voice.mean)
        self._cross = self.face.axes.T @ cross @ self.voice.axes

    def solve(self, ridge: float) -> Canonical:
        """`ridge` is added to every direction's variance, as a share of the total variance."""
        face, voice = self.face.whitening(ridge), self.voice.whitening(ridge)
        left, strengths, right = np.linalg.svd(face[:, None] * self._cross * voice, False)
        return Canonical(
            self.face.axes * face @ left,
            self.voice.axes * voice @ right.T,
            strengths / max(strengths[0], 1e-12),
        )
