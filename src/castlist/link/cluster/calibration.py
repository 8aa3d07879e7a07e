"""Score calibration: how likely two vectors are to be one person's.

A cosine is read as a *closeness*, -log(1 - cosine). On that scale impostor scores (those of two
people) are near to normal for any embedder, whether its vectors fill the sphere or crowd into a
cone, and the log likelihood ratio is near to a straight line. So an embedder is described by the
impostors' mean and deviation, and both are estimated from the collection.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from castlist.arrays.odds import sigmoid
from castlist.arrays.vectors import dots, project, sample
from castlist.core.arrays import Floats, Ints
from castlist.core.calibration import Calibration
from castlist.link import parameters as p


def closeness(cosines: ArrayLike) -> Floats:
    close: Floats = -np.log(np.maximum(1 - np.asarray(cosines), 1e-6))
    return close


@dataclass(frozen=True, slots=True)
class Likeness:
    """The mean and deviation of impostors' closeness, and about how many people there are."""

    mean: float
    deviation: float
    people: float = p.FEWEST_PEOPLE
    recorded: float = p.FEWEST_PEOPLE
    """How many of them are in recordings."""

    def log_ratio(
        self, cosines: ArrayLike, crowding: Floats | float = 0.0, detail: Floats | float = 1.0
    ) -> Floats:
        """The log likelihood ratio of one person against two.

        `crowding` is how much closer than usual impostors are to these vectors. With less `detail`,
        as in a second of speech, one person's scores lie that much nearer to the impostors': a
        middling score then says more for them, and a low one less against.
        """
        even = self.mean + crowding + p.EVEN_SCORE * self.deviation * detail
        ratio: Floats = (closeness(cosines) - even) * (detail * p.SLOPE / self.deviation**0.5)
        return ratio

    def hopeless(self, count: int) -> float:
        """The cosine below which a search among `count` vectors need not find a pair.

        Their merge would be `HOPELESS`, even with the prior of a group that holds a `NEGLIGIBLE`
        share of them all. This is `log_ratio`, solved for the cosine.
        """
        ratio = np.log(p.NEGLIGIBLE * count + 1) + p.HOPELESS
        return 1 - float(np.exp((self.log_ratio(0) - ratio) * self.deviation**0.5 / p.SLOPE))

    def probability(self, cosines: ArrayLike, crowding: Floats | float = 0.0) -> Floats:
        """The probability that two vectors with this cosine are one person, knowing no more."""
        return sigmoid(self.log_ratio(cosines, crowding) - float(np.log(self.people)))


def estimate(vectors: Floats, files: Ints, calibration: Calibration | None) -> Likeness:
    """Tell the impostors among a sample of pairs from the pairs of one person.

    `files` is equal where two vectors are taken for two people, as in one photo. Those pairs and
    the calibration keep the estimate right where most pairs are one person, or relatives.
    """
    # Vectors of zeros would pass for the impostors, and everybody else for one person.
    usable = np.flatnonzero(np.isfinite(vectors).all(axis=1) & vectors.any(axis=1))
    order = usable[sample(vectors[usable, :2], len(usable))]
    chosen = vectors[order[: p.SAMPLE]]
    points = project(chosen)
    mixed = closeness((points @ points.T)[np.triu_indices(len(points), 1)])
    places = np.argsort(files[order], kind="stable")
    by_file = order[places]
    beside = np.flatnonzero(np.diff(files[by_file]) == 0)
    beside = beside[np.argsort(places[beside])[: p.SAMPLE]]
    left, right = (project(vectors[by_file[beside + step]]) for step in (0, 1))
    known = closeness(dots(left, np.arange(len(left)), right, np.arange(len(left))))
    if calibration is None:
        pairs = known if len(known) >= p.STARTING_PAIRS or not len(mixed) else mixed
        start = Likeness(float(np.median(pairs)) if len(pairs) else 0.0, p.IMPOSTOR_DEVIATION)
    else:
        start = _starting(calibration, chosen)
        # A face that is in a picture twice is no impostor.
        known = known[known < start.mean + p.GENUINE_GAP]
    return _mixture(start, mixed, len(points), known) if len(mixed) else start


def _starting(calibration: Calibration, vectors: Floats) -> Likeness:
    """What the makers' threshold implies, if impostors lie about at right angles or nearer."""
    cosine = p.DEFAULT_THRESHOLD if calibration.threshold is None else calibration.threshold
    if calibration.metric == "euclidean" and calibration.threshold is not None and len(vectors):
        squared_length = np.median(np.square(vectors.astype(np.float32)).sum(axis=1))
        cosine = 1 - calibration.threshold**2 / (2 * max(float(squared_length), 1e-12))
    even = float(closeness(cosine))
    deviation = min(max(even, p.DEFAULT_THRESHOLD / 2) / (p.EVEN_SCORE + 1), p.IMPOSTOR_DEVIATION)
    return Likeness(even - p.EVEN_SCORE * deviation, deviation)


def _mixture(start: Likeness, mixed: Floats, count: int, known: Floats) -> Likeness:
    """Expectation-maximisation on a histogram, for two normals with starting values."""
    # Near copies are left out, however far the starting value is from the truth.
    top = max(start.mean + p.GENUINE_GAP, float(np.median(mixed))) + p.GENUINE_GAP
    weight, edges = np.histogram(mixed, 2**8, (float(closeness(-1)), top))
    centres, trust = (edges[1:] + edges[:-1]) / 2, p.STARTING_PAIRS
    # Pairs among a few vectors are far from independent, so they count by the vector.
    pairs, impostors = weight * (2 * count / len(mixed)), np.histogram(known, edges)[0] / 2
    mean, deviation, genuine, share = start.mean, start.deviation, start.mean + p.GENUINE_GAP, 0.5
    for _ in range(p.SOLVER_ROUNDS):
        two = np.log((1 - share) / deviation) - ((centres - mean) / deviation) ** 2 / 2
        one = np.log(share / p.GENUINE_DEVIATION)
        one -= ((centres - genuine) / p.GENUINE_DEVIATION) ** 2 / 2
        same = np.where(centres > mean, sigmoid(one - two), 0.0)
        apart, alike = (pairs + impostors) * (1 - same), pairs * same
        seen = apart.sum() + trust
        mean = (apart @ centres + trust * start.mean) / seen
        deviation = np.sqrt((apart @ (centres - mean) ** 2 + trust * start.deviation**2) / seen)
        # One person's poor shots or short turns lie far below the starting value. Held to that,
        # they would pass for impostors, and raise the bar for everybody.
        genuine = (alike @ centres + mean + p.GENUINE_GAP) / (alike.sum() + 1)
        share = (alike.sum() + 1) / (pairs.sum() + 2)
    return Likeness(round(float(mean), 5), round(float(deviation), 5))


def count_people(ratios: Floats) -> float:
    """About how many people there are, from each vector's log ratios with its nearest neighbours.

    A vector with `n` look-alikes is one `n + 1`th of a person.
    """
    people = max(float(len(ratios)), p.FEWEST_PEOPLE)
    for _ in range(p.ROUNDS):
        alike = sigmoid(ratios - float(np.log(people))).sum(axis=1, dtype=float)
        # Where every neighbour found is alike there are more, and the share is next to nothing.
        shares = (1 - alike / max(ratios.shape[1], 1)) / (1 + alike)
        people = max(float(shares.sum()), p.FEWEST_PEOPLE)
    return round(people, 1)
