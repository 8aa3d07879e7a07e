"""How likely two vectors are to be one person.

Scores are read as *closeness*, the negative log of the cosine distance. On that scale strangers
are near to normal for any embedder, whether its vectors fill the sphere or crowd into a cone, and
the log likelihood ratio is near to a straight line. So an embedder is described by where its
strangers lie and how widely, and both are estimated from the collection.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from castlist.core.arrays import Bools, Floats, Ints, unit
from castlist.core.calibration import Calibration
from castlist.link.arrays.sparse import blocks
from castlist.link.arrays.vectors import canonical, dots

_EVEN = 2.45
"""This many of the strangers' deviations above their mean, a score favours neither side."""
_SLOPE = 5.4
"""Log likelihood ratio per unit of closeness, times the root of the strangers' deviation."""
_WIDEST = 0.2
"""The strangers' deviation where nothing is known of it."""
_GAP, _OWN_SPREAD = 1.0, 0.4
"""How much closer one person's vectors start out than strangers', and their deviation."""
_TRUST = 30.0
"""How many independent pairs the starting values count for."""
_SAMPLE = 600
FEWEST_PEOPLE = 12.0
"""However few are in a collection, the next face may be somebody new."""


def sigmoid(log_odds: ArrayLike) -> Floats:
    chance: Floats = 0.5 + 0.5 * np.tanh(np.asarray(log_odds) / 2)
    return chance


def closeness(scores: ArrayLike) -> Floats:
    close: Floats = -np.log(np.maximum(1 - np.asarray(scores), 1e-6))
    return close


def project(vectors: Floats) -> Floats:
    """An embedder's vectors as points whose dot product is a score.

    A vector that is not finite becomes zero, which is like nobody, and spoils no estimate.
    """
    points = np.empty(vectors.shape, np.float32)
    for block in blocks(len(vectors), 4096):
        some = vectors[block].astype(np.float32)
        some[~np.isfinite(some).all(axis=1)] = 0
        points[block] = unit(some)
    return points


@dataclass(frozen=True, slots=True)
class Likeness:
    """The strangers' mean closeness and deviation, and about how many people there are."""

    strangers: float
    spread: float
    people: float = FEWEST_PEOPLE
    recorded: float = FEWEST_PEOPLE
    """How many of them are in recordings."""

    project = staticmethod(project)

    def log_ratio(self, scores: ArrayLike, detail: Floats | float = 1.0) -> Floats:
        """The log likelihood ratio of one person against two.

        With less `detail`, as in a second of speech, one person's scores lie that much nearer to
        the strangers'. A middling score then says more for them, and a low one less against.
        """
        above = closeness(scores) - (self.strangers + _EVEN * self.spread * detail)
        ratio: Floats = above * (detail * _SLOPE / self.spread**0.5)
        return ratio

    def score_at(self, log_ratio: ArrayLike) -> Floats:
        """The inverse of `log_ratio`."""
        above = np.asarray(log_ratio) * self.spread**0.5 / _SLOPE
        scores: Floats = 1 - np.exp(-above - self.strangers - _EVEN * self.spread)
        return scores

    def probability(self, scores: ArrayLike) -> Floats:
        """The probability that two vectors with this score are one person, knowing no more."""
        return sigmoid(self.log_ratio(scores) - float(np.log(self.people)))


def estimate(vectors: Floats, rows: Ints, files: Ints, calibration: Calibration | None) -> Likeness:
    """Tell the strangers among a sample of pairs of these rows from the pairs of one person.

    `files` is equal where two vectors are known to be two people, as in one photo. Those pairs
    and the calibration keep the estimate right where most pairs are one person, or relatives.
    """
    rows = np.intersect1d(
        rows, np.flatnonzero(np.isfinite(vectors).all(axis=1)), assume_unique=True
    )
    order = rows[canonical(vectors[rows, :3])]
    sample = order[:: len(order) // _SAMPLE + 1]
    points = project(vectors[sample])
    mixed = closeness((points @ points.T)[np.triu_indices(len(points), 1)])
    places = np.argsort(files[order], kind="stable")
    by_file = order[places]
    beside = np.flatnonzero(np.diff(files[by_file]) == 0)
    beside = beside[np.argsort(places[beside])][:: len(beside) // 2000 + 1]
    left, right = (project(vectors[by_file[beside + step]]) for step in (0, 1))
    known = closeness(dots(left, np.arange(len(left)), right, np.arange(len(left))))
    if calibration is None:
        pairs = known if len(known) >= 10 or not len(mixed) else mixed
        start = Likeness(float(np.quantile(pairs, 0.3)) if len(pairs) else 0.0, _WIDEST)
    else:
        start = starting(calibration, vectors[sample])
    return _refine(start, mixed, len(points), known)


def starting(calibration: Calibration, vectors: Floats) -> Likeness:
    """What the makers' threshold implies. With none, strangers are taken as nearly orthogonal."""
    score = 0.35 if calibration.threshold is None else calibration.threshold
    if calibration.metric == "euclidean" and calibration.threshold is not None and len(vectors):
        squared_length = np.median(np.square(vectors.astype(np.float32)).sum(axis=1))
        score = 1 - calibration.threshold**2 / (2 * max(float(squared_length), 1e-12))
    even = float(closeness(score))
    spread = float(np.clip(even / 3.3, 0.05, _WIDEST))
    return Likeness(even - _EVEN * spread, spread)


def _refine(start: Likeness, mixed: Floats, count: int, known: Floats) -> Likeness:
    """Expectation-maximisation on a histogram, for two normals held near their starting values."""
    if not len(mixed):
        return start
    weight, edges = np.histogram(mixed, 200, (-0.7, start.strangers + 3))
    centres = (edges[1:] + edges[:-1]) / 2
    # Pairs among a few vectors are far from independent, so they count by the vector.
    pairs = weight * (2 * count / len(mixed))
    strangers = np.histogram(known, edges)[0]
    mean, spread, own, share = start.strangers, start.spread, start.strangers + _GAP, 0.2
    for _ in range(30):
        two = np.log((1 - share) / spread) - ((centres - mean) / spread) ** 2 / 2
        one = np.log(share / _OWN_SPREAD) - ((centres - own) / _OWN_SPREAD) ** 2 / 2
        same = np.where(centres > mean, sigmoid(one - two), 0.0)
        apart, alike = (pairs + 0.2 * strangers) * (1 - same), pairs * same
        seen = apart.sum() + _TRUST
        mean = (apart @ centres + _TRUST * start.strangers) / seen
        spread = np.sqrt((apart @ (centres - mean) ** 2 + _TRUST * start.spread**2) / seen)
        own = (alike @ centres + _TRUST * (mean + _GAP)) / (alike.sum() + _TRUST)
        share = (alike.sum() + 1) / (pairs.sum() + 2)
    return Likeness(round(float(mean), 5), round(float(spread), 5))


def with_people(likeness: Likeness, scores: Floats, recorded: Bools) -> Likeness:
    people = _count_people(likeness, scores)
    return replace(likeness, people=people, recorded=_count_people(likeness, scores[recorded]))


def _count_people(likeness: Likeness, scores: Floats) -> float:
    """Estimate the number of people from each vector's scores with its nearest neighbours.

    A vector with `n` look-alikes is one `n + 1`th of a person.
    """
    step = len(scores) // 20_000 + 1
    ratios = likeness.log_ratio(scores[canonical(scores)[::step]])
    people = max(float(len(scores)), FEWEST_PEOPLE)
    for _ in range(4):
        alike = sigmoid(ratios - np.log(people)).sum(axis=1)
        # Where every neighbour found is alike there are more, and the share is next to nothing.
        shares = (1 - alike / max(scores.shape[1], 1)) / (1 + alike)
        people = max(step * float(shares.sum()), FEWEST_PEOPLE)
    return round(people, 1)
