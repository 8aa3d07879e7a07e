"""What a joint model learns from: tracks, and a source of samples for each modality."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from castlist.core.arrays import Floats, Ints, unit
from castlist.joint.card import Input, Modality, token
from castlist.joint.tracks import Tracks
from castlist.learn.recipe import Augment


class Source(Protocol):
    """One modality's samples."""

    @property
    def form(self) -> Input: ...

    @property
    def digest(self) -> str:
        """Tells these samples, in this order, from any others."""

    def load(
        self, rows: Ints, share: range, augment: Augment, random: np.random.Generator
    ) -> Floats:
        """The network's input for `rows[share]`. It uses `random` alike for every share."""


@dataclass(frozen=True, eq=False)
class Examples:
    tracks: Tracks
    sources: dict[Modality, Source]

    @property
    def digest(self) -> str:
        """A checkpoint that was made on examples with another is not resumed."""
        tracks = self.tracks
        shape = [*tracks.of.values(), tracks.videos]
        shape += [] if tracks.identities is None else [tracks.identities]
        samples = "".join(source.digest for source in self.sources.values())
        return token(np.concatenate(shape).tobytes() + samples.encode())


class Vectors:
    """An embedder's vectors, as directions."""

    def __init__(self, vectors: Floats, fingerprint: str = "") -> None:
        self.form = Input("vectors", vectors.shape[1], fingerprint)
        self.vectors = unit(vectors.astype(np.float32))
        self.mean = self.vectors.mean(0)
        self.spread = max(float(np.sqrt(self.vectors.var(0).sum())), 1e-6)
        """The root mean square distance from the mean."""

    @property
    def digest(self) -> str:
        return token(self.vectors.tobytes())

    def load(
        self, rows: Ints, share: range, augment: Augment, random: np.random.Generator
    ) -> Floats:
        vectors = self.vectors[rows]
        if augment.noise:
            vectors += augment.noise * self.spread * random.standard_normal(vectors.shape, "f")
        return vectors[share]
