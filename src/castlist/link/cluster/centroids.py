"""Groups of vectors, each summed up by its mean, and the odds that two of them are one person."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import total
from castlist.link.arrays.vectors import dots, lengths, means
from castlist.link.cluster.calibration import Likeness

_BOTH_POOR = 0.5
"""Two of the poorest faces are nearer than strangers by this share of the strangers' distance."""
_REGULAR = 0.9
"""Someone seen `n` times is `n` to this power times as likely to be seen again."""
_LIKELIEST, _LIKELIEST_STRAY = -2.5, -0.5
"""The highest prior log-odds for two groups of a size, and for one sample and a large group."""


@dataclass(frozen=True, eq=False)
class Traits:
    """One entry a vector, or the mean over each group's."""

    length: Floats
    """Its score with itself."""
    poorness: Floats
    """Of a face, from 0 to 1. Poor faces look alike."""
    detail: Floats
    """Of a voice: 1 for speech that is long enough, and less for a word or two."""
    recorded: Floats
    still: Floats
    """Whether it belongs with the recordings, and with the photos. A portrait does with both."""

    @property
    def columns(self) -> list[Floats]:
        return [getattr(self, column.name) for column in fields(self)]

    def __getitem__(self, rows: Ints) -> "Traits":
        return Traits(*(column[rows] for column in self.columns))


class Party(NamedTuple):
    """One side of each of many comparisons."""

    size: Ints
    cohesion: Floats
    traits: Traits


@dataclass(frozen=True, eq=False)
class Centroids:
    """One entry a group. The dot product of two means is the mean score between the members."""

    means: Floats
    sizes: Ints
    cohesion: Floats
    """The mean score among the members, over that of a member with itself."""
    traits: Traits

    @classmethod
    def single(cls, points: Floats, traits: Traits) -> "Centroids":
        traits.length[:] = lengths(points)
        return cls(points, np.ones(len(points), int), np.ones(len(points)), traits)

    def grouped(self, groups: Ints) -> "Centroids":
        """Of single points, the centres of these groups."""
        sizes, centres = np.bincount(groups), means(groups, self.means)
        traits = Traits(*(total(groups, column, 0) / sizes for column in self.traits.columns))
        return Centroids(centres, sizes, lengths(centres) / (traits.length + 1e-12), traits)

    def merge(self, a: Ints, b: Ints) -> None:
        """In place, each `a` takes in its `b`, whose size becomes 0."""
        share = (self.sizes[b] / (self.sizes[a] + self.sizes[b])).astype(np.float32)
        self.means[a] += share[:, None] * (self.means[b] - self.means[a])
        for column in self.traits.columns:
            column[a] += share * (column[b] - column[a])
        self.cohesion[a] = lengths(self.means[a]) / (self.traits.length[a] + 1e-12)
        self.sizes[a] += self.sizes[b]
        self.sizes[b] = 0

    def party(self, rows: Ints) -> Party:
        return Party(self.sizes[rows], self.cohesion[rows], self.traits[rows])

    def compare(self, a: Ints, b: Ints, likeness: Likeness) -> tuple[Floats, Floats]:
        """For each two groups, the log likelihood ratio of one person, and the prior log-odds."""
        one, two = self.party(a), self.party(b)
        scores = dots(self.means, a, self.means, b)
        return log_ratio(likeness, scores, one, two), prior(likeness, one, two)


def log_ratio(likeness: Likeness, scores: Floats, one: Party, two: Party) -> Floats:
    """For mean scores between groups.

    A loose group's mean lies nearer to the middle of everyone, so strangers' scores with it vary
    less, and a modest one says more. That helps to see past one poor sample, but not to tell two
    well-known look-alikes apart, so it fades as the smaller group grows.
    """
    distance = np.exp(-likeness.strangers)
    scores = scores - _BOTH_POOR * distance * one.traits.poorness * two.traits.poorness
    cohesion = np.maximum(
        one.cohesion * (one.size >= two.size), two.cohesion * (two.size >= one.size)
    )
    radius = np.clip(1 - (1 - cohesion) / distance, 0.25, 1)
    gain = radius ** (-0.5 / np.sqrt(np.minimum(one.size, two.size)))
    sharpened = np.minimum(1 - distance + (scores - 1 + distance) * gain, (1 + scores) / 2)
    # The larger group's lack of detail is already in its cohesion.
    detail = np.minimum(
        np.where(one.size > two.size, 1, one.traits.detail),
        np.where(two.size > one.size, 1, two.traits.detail),
    )
    return likeness.log_ratio(sharpened, detail)


def prior(likeness: Likeness, one: Party, two: Party) -> Floats:
    """The log-odds that two groups are one person, before looking.

    Photos and recordings each have their own crowd: to be the star of a series is no reason to
    be in a press photo, and a thousand press photos add nobody to its cast. A group that is
    itself large has shown that it can stand alone.
    """
    recorded = one.traits.recorded * two.traits.recorded
    together = np.minimum(recorded + one.traits.still * two.traits.still, 1)
    larger = np.log(np.maximum(np.maximum(one.size, two.size) * together, 1))
    smaller = np.minimum(np.log(np.minimum(one.size, two.size)), larger)
    crowd = recorded * np.log(likeness.recorded) + (1 - recorded) * np.log(likeness.people)
    limit = np.minimum(_LIKELIEST + 0.6 * (larger - smaller), _LIKELIEST_STRAY)
    log_odds: Floats = np.minimum(_REGULAR * larger - crowd, limit)
    return log_odds
