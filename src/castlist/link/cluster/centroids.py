"""Groups of vectors, each summed up by its mean, and the odds that two of them are one person."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castlist.arrays.sparse import total
from castlist.arrays.vectors import Rows, copy_of, dots, lengths, shared_means
from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p
from castlist.link.cluster.calibration import Likeness, closeness


class Traits(NamedTuple):
    """One entry a vector, or the mean over each group's."""

    length: Floats
    """Its score with itself."""
    crowding: Floats
    """How much closer than usual other people are to it: see `normalisation`."""
    detail: Floats
    """Of a voice: 1 for speech that is long enough, and less for a word or two."""
    recorded: Floats
    still: Floats
    """Whether it belongs with the recordings, and with the photos. A portrait does with both."""

    def take(self, rows: Ints) -> "Traits":
        return Traits(*(column[rows] for column in self))


class Summary(NamedTuple):
    """All but the mean of one side of each of many comparisons."""

    size: Ints
    cohesion: Floats
    traits: Traits


@dataclass(frozen=True, eq=False)
class Centroids:
    """One entry a group. The dot product of two means is the mean cosine between their members."""

    means: Rows
    sizes: Ints
    cohesion: Floats
    """The mean score among the members, over that of a member with itself."""
    traits: Traits

    @classmethod
    def single(cls, points: Rows, recorded: Floats, still: Floats) -> "Centroids":
        ones = np.ones(len(points))
        traits = Traits(lengths(points).astype(float), 0 * ones, ones.copy(), recorded, still)
        return cls(points, ones.astype(int), ones, traits)

    def take(self, rows: Ints) -> "Centroids":
        """A copy of these groups."""
        return Centroids(copy_of(self.means, rows), *self.summary(rows))

    def summary(self, rows: Ints) -> Summary:
        return Summary(self.sizes[rows], self.cohesion[rows], self.traits.take(rows))

    def grouped(self, groups: Ints) -> "Centroids":
        """Of single points, the centroids of these groups."""
        sizes, centres = np.bincount(groups), shared_means(groups, self.means)
        traits = Traits(*(total(groups, column, 0) / sizes for column in self.traits))
        return Centroids(centres, sizes, lengths(centres) / (traits.length + 1e-12), traits)

    def merge(self, a: Ints, b: Ints) -> None:
        """In place, each `a` takes in its `b`, whose size becomes 0."""
        share = (self.sizes[b] / (self.sizes[a] + self.sizes[b])).astype(np.float32)
        self.means[a] += share[:, None] * (self.means[b] - self.means[a])
        for column in self.traits:
            column[a] += share * (column[b] - column[a])
        self.cohesion[a] = lengths(self.means[a]) / (self.traits.length[a] + 1e-12)
        self.sizes[a] += self.sizes[b]
        self.sizes[b] = 0

    def compare(self, a: Ints, b: Ints, likeness: Likeness) -> tuple[Floats, Floats]:
        """For each two groups, the log likelihood ratio of one person, and the prior log-odds."""
        one, two = self.summary(a), self.summary(b)
        cosines = dots(self.means, a, self.means, b)
        return log_ratio(likeness, cosines, one, two), prior(likeness, one, two)


def log_ratio(likeness: Likeness, cosines: Floats, one: Summary, two: Summary) -> Floats:
    """The log likelihood ratio of one person, from the mean cosine between two groups.

    A loose group's mean lies nearer to the middle of everyone, so impostors' scores with it vary
    less, and a modest one says more. That helps to see past one poor sample, but not to tell two
    well-known look-alikes apart, so the gain fades as the smaller group grows.
    """
    crowding = (one.traits.crowding + two.traits.crowding) / 2
    distance = np.exp(-likeness.mean - crowding)
    cohesion = np.maximum(
        one.cohesion * (one.size >= two.size), two.cohesion * (two.size >= one.size)
    )
    radius = np.clip(1 - (1 - cohesion) / distance, p.LEAST_RADIUS, 1)
    # Photos that are hardly alike are no person, and with the gain would take in more and more.
    hub = likeness.log_ratio(cohesion, crowding) < np.log(likeness.people) / 2
    radius[hub & (np.minimum(one.traits.still, two.traits.still) > 0.5)] = 1
    gain = radius ** (-0.5 / np.sqrt(np.minimum(one.size, two.size)))
    sharpened = np.minimum(1 - distance + (cosines - 1 + distance) * gain, (1 + cosines) / 2)
    # The larger group's lack of detail is already in its cohesion.
    detail = np.minimum(
        np.where(one.size > two.size, 1, one.traits.detail),
        np.where(two.size > one.size, 1, two.traits.detail),
    )
    # Many members that are all very alike show how close one more must come: half-way at least.
    size = np.maximum(one.size, two.size)
    own = np.minimum(closeness(cohesion) - likeness.mean, p.GENUINE_GAP)
    own = own * size / (size + p.ESTABLISHED)
    strict = np.maximum(own / 2 - p.EVEN_SCORE * likeness.deviation, 0) * (size > 1)
    return likeness.log_ratio(sharpened, crowding + strict, detail)


def prior(likeness: Likeness, one: Summary, two: Summary) -> Floats:
    """The log-odds that two groups are one person, before looking.

    As in a Chinese restaurant process, someone seen `n` times is `n` times as likely to be seen
    again. Photos and recordings each have their own crowd: to be the star of a series is no reason
    to be in a press photo. A group that is itself large has shown that it can stand alone.
    """
    recorded = one.traits.recorded * two.traits.recorded
    together = np.minimum(recorded + one.traits.still * two.traits.still, 1)
    larger = np.log(np.maximum(np.maximum(one.size, two.size) * together, 1))
    smaller = np.minimum(np.log(np.minimum(one.size, two.size)), larger)
    crowd = recorded * np.log(likeness.recorded) + (1 - recorded) * np.log(likeness.people)
    limit = np.minimum((larger - smaller) / 2 - np.log(p.FEWEST_PEOPLE), p.LIKELIEST_STRAY)
    log_odds: Floats = np.minimum(larger - crowd, limit)
    return log_odds
