"""Groups of vectors, each summed up by its mean, and how alike two of them are."""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.likeness import Likeness
from castlist.link.tally import total
from castlist.link.vectors import dots, lengths, means

_BOTH_POOR = 0.5
"""Two of the poorest faces are nearer than strangers by this share of the strangers' distance."""
_LOOSE = 0.5


@dataclass(frozen=True, eq=False)
class Centres:
    """One entry a group. The dot product of two means is the mean score between the members."""

    means: Floats
    sizes: Ints
    lengths: Floats
    """The mean score of a member with itself."""
    cohesion: Floats
    """The mean score among the members, over that."""
    poorness: Floats
    """Of faces: poor ones look alike."""
    detail: Floats
    """Of voices: 1 for speech that is long enough, and less for a word or two."""

    @classmethod
    def single(cls, points: Floats, poorness: Floats, detail: Floats) -> "Centres":
        count = len(points)
        return cls(points, np.ones(count, int), lengths(points), np.ones(count), poorness, detail)

    def grouped(self, groups: Ints) -> "Centres":
        """Of single points, the centres of these groups."""
        sizes, centres = np.bincount(groups), means(groups, self.means)
        own, poor, detail = (total(groups, values, 0) / sizes for values in self._averaged)
        return Centres(centres, sizes, own, lengths(centres) / (own + 1e-12), poor, detail)

    def merge(self, a: Ints, b: Ints) -> None:
        """In place, each `a` takes in its `b`, whose size becomes 0."""
        share = (self.sizes[b] / (self.sizes[a] + self.sizes[b])).astype(np.float32)
        self.means[a] += share[:, None] * (self.means[b] - self.means[a])
        for column in self._averaged:
            column[a] += share * (column[b] - column[a])
        self.cohesion[a] = lengths(self.means[a]) / (self.lengths[a] + 1e-12)
        self.sizes[a] += self.sizes[b]
        self.sizes[b] = 0

    def log_ratios(self, a: Ints, b: Ints, likeness: Likeness) -> Floats:
        """The log likelihood ratio that each two groups are one person."""
        one, two = self.sizes[a], self.sizes[b]
        cohesion = np.maximum(self.cohesion[a] * (one >= two), self.cohesion[b] * (two >= one))
        scores = dots(self.means, a, self.means, b)
        poor = self.poorness[a] * self.poorness[b]
        # The larger group's lack of detail is already in its cohesion.
        detail = np.minimum(
            np.where(one > two, 1, self.detail[a]), np.where(two > one, 1, self.detail[b])
        )
        return log_ratio(likeness, scores, poor, detail, cohesion, np.minimum(one, two))

    @property
    def _averaged(self) -> tuple[Floats, Floats, Floats]:
        return self.lengths, self.poorness, self.detail


def log_ratio(
    likeness: Likeness,
    scores: Floats,
    poor: Floats,
    detail: Floats,
    cohesion: Floats,
    smaller: Ints,
) -> Floats:
    """For mean scores between a smaller group and a larger one, whose `cohesion` is given.

    A loose group's mean lies nearer to the middle of everyone, so strangers' scores with it vary
    less, and a modest one says more. That helps to see past one poor sample, but not to tell two
    well-known look-alikes apart, so it fades as the smaller group grows.
    """
    distance = np.exp(-likeness.strangers)
    scores = scores - _BOTH_POOR * distance * poor
    radius = np.clip(1 - (1 - cohesion) / distance, 0.25, 1)
    sharpened = 1 - distance + (scores - 1 + distance) * radius ** (-_LOOSE / np.sqrt(smaller))
    return likeness.log_ratio(np.minimum(sharpened, (1 + scores) / 2), detail)
