"""A recording's windows on a scale that is the same for every embedder.

A raw cosine says little: it falls with noise, with distance and with the shortness of a window,
and each model has its own range. So it is rescaled by two things measured on the recording itself.
The *floor* is the cosine between strangers. The *fade* is the length of window in which voice and
noise weigh the same: `t` seconds are taken to be `t / (t + fade)` voice. On this scale the
*likeness* of two stretches of speech is near 1 for one person and near 0 for two, however short
they are; shortness only makes it less certain.
"""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints, unit

_MAX_FADE = 4.0  # seconds. Neighbours less alike than this allows are different people
_USUAL_FADE = 1.2  # seconds, as in clean speech
_FEW_PAIRS = 4  # with so many pairs of neighbours, their own fade counts as much as the usual one
JOINED = 0.1  # windows this few seconds apart have no pause between them
_SAME, _OTHER, _SPREAD = 0.875, 0.125, 0.15  # the likeness of long stretches: means, and deviation
_DIRECTIONS = 100  # how many independent directions a window's noise is spread over
_TRUST = 4.0  # how much evidence it takes to believe that a speaker varies more than the rest
_LEAST_COHERENCE = 0.6
_BELOW_STRANGERS = 0.1  # less alike than strangers is mostly noise, and counts for this share

MIDWAY = (_SAME + _OTHER) / 2


@dataclass(frozen=True, eq=False)
class Prints:
    """Windows, or sums of them. Every field but `floor` adds up when windows are pooled."""

    floor: float
    sums: Floats
    """[n, d + 1] weighted vectors. The last column is their total scale, to take the floor off."""
    seconds: Floats
    weights: Floats
    """The inverse of the noise's variance."""
    squares: Floats
    """Each window's weight, squared."""
    selves: Floats
    """Each window's product with itself, which is mostly noise and so is left out of means."""

    def __len__(self) -> int:
        return len(self.sums)

    @property
    def _columns(self) -> tuple[Floats, ...]:
        return self.sums, self.seconds, self.weights, self.squares, self.selves

    def __getitem__(self, rows: slice | Ints) -> "Prints":
        return Prints(self.floor, *(column[rows] for column in self._columns))

    def __add__(self, other: "Prints") -> "Prints":
        return Prints(
            self.floor, *map(np.concatenate, zip(self._columns, other._columns, strict=True))
        )

    def pooled(self, labels: Ints) -> "Prints":
        """One row for each label. Labels run from 0, with none missing."""
        order = np.argsort(labels, kind="stable")
        starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        return Prints(self.floor, *(np.add.reduceat(c[order], starts) for c in self._columns))

    def products(self, other: "Prints") -> Floats:
        products: Floats = self.sums[:, :-1] @ other.sums[:, :-1].T
        return products - self.floor * np.outer(self.sums[:, -1], other.sums[:, -1])

    def coherence(self) -> Floats:
        """The likeness among each row's own windows: below 1 for a speaker in a worse place.

        Above 1 it would reward a passage that is played again and again, so it stops there.
        """
        own = (self.sums[:, :-1] ** 2).sum(axis=1) - self.floor * self.sums[:, -1] ** 2
        mean = (own - self.selves + _TRUST) / (self.weights**2 - self.squares + _TRUST)
        coherence: Floats = np.clip(mean, _LEAST_COHERENCE, 1)
        return coherence

    def likeness(self, other: "Prints") -> Floats:
        """[n, m] between each row of this and each of the other."""
        scales = [prints.weights * np.sqrt(prints.coherence()) for prints in (self, other)]
        return self.products(other) / np.outer(*scales)

    def odds(self, speakers: "Prints", labels: Ints) -> Floats:
        """[n, k] the log-odds that each window is each speaker, and not somebody else.

        A window is left out of the speaker that `labels` gives it to, lest it vouch for itself.
        """
        own = labels[:, None] == np.arange(len(speakers))
        products = self.products(speakers) - own * self.selves[:, None]
        others = speakers.weights - own * self.weights[:, None]
        alone = others < 1e-6
        window, speaker = 1 / self.weights[:, None], 1 / np.where(alone, 1, others)
        likeness = products * window * speaker / np.sqrt(speakers.coherence())
        likeness = np.maximum(likeness, _BELOW_STRANGERS * likeness)
        variance = (window + speaker + window * speaker) / _DIRECTIONS + _SPREAD**2
        return np.where(alone, 0, (_SAME - _OTHER) * (likeness - MIDWAY) / variance)


def voiceprints(windows: Floats, vectors: Floats, floor: float) -> Prints:
    """Put two or more consecutive windows on the common scale."""
    points = unit(vectors.astype(np.float64))
    seconds = np.maximum(windows[:, 1] - windows[:, 0], 0.01)
    weights = seconds / _fade(windows, points, seconds, floor)
    scales = np.sqrt(weights * (weights + 1) / (1 - floor))
    sums = np.column_stack([points, np.ones(len(points))]) * scales[:, None]
    return Prints(floor, sums, seconds, weights, weights**2, weights * (weights + 1))


def _fade(windows: Floats, points: Floats, seconds: Floats, floor: float) -> float:
    """Most windows are the same person as the next, and more surely so with no pause between.

    In a clip of a few windows they may not be, and two people would pass for one in noise. So
    the log of a fade above the usual one is shrunk towards that, by k² / (k² + pairs²).
    """
    cosines = (points[1:] * points[:-1]).sum(axis=1)
    voice = np.clip((cosines - floor) / (1 - floor), 0.02, 0.95)
    fades = np.sqrt(seconds[1:] * seconds[:-1]) * (1 - voice) / voice
    joined = windows[1:, 0] - windows[:-1, 1] < JOINED
    typical = np.median(np.log(np.repeat(fades, 1 + joined)))
    measured = min(float(np.exp(typical)), _MAX_FADE)
    assumed = _FEW_PAIRS**2 / (_FEW_PAIRS**2 + len(fades) ** 2)
    return float(measured ** (1 - assumed) * min(measured, _USUAL_FADE) ** assumed)
