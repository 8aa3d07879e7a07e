"""Confidence intervals by resampling people. One person's trials are far from independent."""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints

RESAMPLES = 500
FEWEST_PEOPLE = 5
"""Fewer can be drawn in so few ways that the interval is far too narrow: of two, it is a point."""


@dataclass(frozen=True)
class Estimate:
    """A percentage and its 95% interval, where the trials are of enough known people."""

    value: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.low is None:
            return f"{self.value:.1f}"
        return f"{self.value:.1f} ({self.low:.1f} to {self.high:.1f})"


def draws(people: int) -> Floats:
    """[RESAMPLES, people]: how often each person is drawn. The same for equally many people."""
    if people < FEWEST_PEOPLE:
        return np.empty((0, people))
    shares = np.full(people, 1 / people)
    return np.random.default_rng(0).multinomial(people, shares, RESAMPLES).astype(np.float64)


def estimate(share: float, resampled: Floats) -> Estimate:
    """A share and its resampled values as percentages. Resamples without a value are NaN."""
    valid = resampled[np.isfinite(resampled)]
    interval = np.percentile(valid, [2.5, 97.5]) if len(valid) else ()
    return Estimate(*(round(100 * float(value), 2) for value in (share, *interval)))


def mean_over_people(values: Floats, people: Ints) -> Estimate:
    """The mean of one value for each query, whose `people` are resampled."""
    _, person = np.unique(people, return_inverse=True)
    sums, counts = np.bincount(person, values), np.bincount(person)
    weights = draws(len(counts))
    return estimate(float(values.mean()), weights @ sums / (weights @ counts))
